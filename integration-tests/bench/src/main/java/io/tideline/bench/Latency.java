package io.tideline.bench;

import io.tideline.bench.feed.Rows;
import io.tideline.demo.Screen;
import io.tideline.simulator.core.Oracle;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;

/** The time from a commit until a {@code read_committed} consumer has its row. */
record Latency(Arena arena, Sizes sizes, Results results, Screen progress) {
  private static final int ROWS_PER_SECOND = 5000;
  private static final long WARM_UP_MILLIS = 3000;

  /** The resolved ts interval and the checkpoint interval. */
  private static final double INTERVALS_MILLIS = 1000 + 1000;

  void run(boolean withOtherSettings) throws Exception {
    Results.Lag judged = measure(Entry.tideline("checkpoints every 1 s").checkpointsEvery("1s"));
    results.ratios.put(Ratio.LAG, judged.p99Millis() / INTERVALS_MILLIS);
    if (withOtherSettings) {
      measure(Entry.tideline("defaults"));
      measure(Entry.tideline("at least once").atLeastOnce());
    }
  }

  private Results.Lag measure(Entry entry) throws Exception {
    progress.announce("lag, " + entry.name());
    try (Run run = new Run(arena, entry, 0)) {
      run.backlog(Rows.REGIONS);
      run.cluster.changes.catchUp(ROWS_PER_SECOND);
      long from = System.currentTimeMillis() + WARM_UP_MILLIS;
      LongStream.Builder lags = LongStream.builder();
      LongConsumer note =
          commitTs -> {
            if (Oracle.millis(commitTs) >= from) {
              lags.add(System.currentTimeMillis() - Oracle.millis(commitTs));
            }
          };
      while (System.currentTimeMillis() < from + 1000L * sizes.lagSeconds()) {
        run.read(note);
      }
      run.cluster.changes.stopWriting();
      results.add(entry, List.of(), run.judge(note));
      Results.Lag lag = Results.Lag.of(entry.name(), lags.build());
      results.lags.add(lag);
      return lag;
    }
  }
}
