package io.tideline.kafka.delivery;

import io.tideline.core.destination.DestinationControl;
import io.tideline.core.destination.DestinationException;
import io.tideline.core.destination.Upstream;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Shows confirmed progress to consumers as watermarks, and ends what earlier jobs left open. */
public final class KafkaControl implements DestinationControl {
  private final Transactions transactions;
  private final TableTopics topics;
  private final WatermarkWriter watermarks;
  private final KafkaProbe probe;
  private long lastWatermark;

  public KafkaControl(KafkaTarget target, Upstream upstream) {
    transactions = new Transactions(target);
    topics = new TableTopics(upstream, target.settings().routes());
    watermarks = new WatermarkWriter(target.settings());
    probe = new KafkaProbe(target);
  }

  @Override
  public void cleanUpEarlierJobs() throws DestinationException, InterruptedException {
    transactions.abortEarlierSubmissions();
  }

  @Override
  public void mark(Cut cut) throws InterruptedException {
    if (cut.isNew() && cut.ts() > lastWatermark && watermarks.isWanted()) {
      watermarks.write(cut.ts(), topics.at(cut.ts(), cut.last()));
      lastWatermark = cut.ts();
    }
  }

  @Override
  public @Nullable String problem(Duration patience) throws InterruptedException {
    return probe.problem(patience);
  }

  @Override
  public void close() {
    watermarks.close();
    probe.close();
  }
}
