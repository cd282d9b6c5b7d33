package io.tideline.demo;

import io.tideline.simulator.SimulatedCluster;
import io.tideline.simulator.core.Oracle;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.LoggerFactory;

/** Prints a line of progress every two seconds, as the destination, Flink and PD report it. */
final class Ticker implements AutoCloseable {
  private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
  private final SimulatedCluster tikv;
  private final DemoFeed feed;
  private final Screen screen;

  @SuppressWarnings("FutureReturnValueIgnored") // tick logs its failures.
  Ticker(SimulatedCluster tikv, DemoFeed feed, Screen screen) {
    this.tikv = tikv;
    this.feed = feed;
    this.screen = screen;
    thread.scheduleWithFixedDelay(this::tick, 0, 2, TimeUnit.SECONDS);
  }

  /** Prints a last line; none follows. */
  @Override
  public void close() throws InterruptedException {
    thread.execute(this::tick);
    thread.shutdown();
    thread.awaitTermination(Long.MAX_VALUE, TimeUnit.SECONDS);
  }

  private void tick() {
    try {
      long deliveredTs = feed.sink.deliveredTs();
      OptionalLong checkpoint = feed.checkpointId();
      screen.say(
          "    rows committed %6d, %s | lag %7s | checkpoint %3s | safe point %7s behind"
              .formatted(
                  tikv.ledger().changes().stream()
                      .filter(change -> change.commitTs() >= feed.startTs())
                      .count(),
                  feed.sink.amount(),
                  age(deliveredTs == 0 ? OptionalLong.empty() : OptionalLong.of(deliveredTs)),
                  checkpoint.isPresent() ? checkpoint.getAsLong() : "-",
                  age(feed.safePoint())));
    } catch (RuntimeException e) {
      // Flink has no answer while a job initializes. Real failures end the story itself.
      LoggerFactory.getLogger(Ticker.class).warn("A line of progress was skipped.", e);
    }
  }

  private String age(OptionalLong ts) {
    if (ts.isEmpty()) {
      return "-";
    }
    long millis = (tikv.now() - ts.getAsLong()) >> Oracle.LOGICAL_BITS;
    return String.format(Locale.ROOT, "%.1f s", millis / 1000.0);
  }
}
