package io.tideline.core.destination;

import io.tideline.state.format.StreamType;
import java.io.Serializable;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/**
 * One subtask's word that a checkpoint has completed, and that the batches before its barrier are
 * durable in the destination. The safe point waits for this from every subtask.
 *
 * @param through the same holds only for changes up to this commit ts, as the subtask keeps later
 *     ones in its state. It may report the checkpoint again with a higher one
 */
public record Confirmation(long checkpointId, int subtask, int subtasks, long through) {
  public static final long EVERYTHING = Long.MAX_VALUE;

  public static final TypeInformation<Confirmation> TYPE =
      new StreamType<>(
          Confirmation.class,
          (report, out) -> {
            out.writeLong(report.checkpointId);
            out.writeInt(report.subtask);
            out.writeInt(report.subtasks);
            out.writeLong(report.through);
          },
          in -> new Confirmation(in.readLong(), in.readInt(), in.readInt(), in.readLong()));

  /** Finds the confirmation in a destination's own kind of report. */
  public interface Reader<R> extends Serializable {
    /** Null for a report that is none. */
    @Nullable Confirmation read(R report);
  }

  public static Confirmation of(long checkpointId, TaskInfo task, long through) {
    return new Confirmation(
        checkpointId, task.getIndexOfThisSubtask(), task.getNumberOfParallelSubtasks(), through);
  }
}
