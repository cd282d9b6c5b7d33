package io.tideline.job.cli;

import io.tideline.job.cli.flink.FlinkJob;
import io.tideline.job.cli.records.FeedRecord;
import io.tideline.job.cli.terminal.Exit;
import io.tideline.source.event.LoadProgress;
import io.tideline.source.event.TableFigures;
import io.tideline.source.gc.FeedEntry;
import io.tideline.source.lifecycle.FeedState;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A feed as its record, Flink and PD show it.
 *
 * @param record null unless the job in question is the record's
 * @param checkpointTs zero if no one knows it
 * @param measuredAt when the state, the checkpoint and the stalls held
 * @param error the last one, or the present problem
 * @param savepoint that of a stop
 * @param entry the one that holds its position in PD
 */
record FeedStatus(
    String id,
    FeedState state,
    @Nullable FeedRecord record,
    @Nullable FlinkJob job,
    long checkpointTs,
    Instant measuredAt,
    FlinkJob.@Nullable Failure error,
    List<String> stalls,
    LoadProgress load,
    List<TableFigures> tables,
    @Nullable String savepoint,
    @Nullable FeedEntry entry) {
  void require(LifecycleCommand request) {
    request
        .refusalIn(state)
        .ifPresent(
            reason -> {
              throw Exit.REFUSED.because("Feed %s is unchanged: %s.".formatted(id, reason));
            });
  }
}
