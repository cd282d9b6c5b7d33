package io.tideline.iceberg.publish;

import io.tideline.core.destination.Feed;
import io.tideline.core.destination.SendMetrics;
import io.tideline.iceberg.config.IcebergSettings;
import io.tideline.iceberg.config.Lake;
import io.tideline.iceberg.upkeep.Upkeep;
import io.tideline.tikv.Threads;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.LongAdder;
import org.apache.iceberg.DataFile;

/**
 * What all tables of a subtask publish with. Any thread may use it.
 *
 * @param loaders write the parts of large loads
 * @param memory the bytes of heap that a thread may use for keys, and again for each kind of buffer
 * @param snapshots counts those committed
 */
public record Context(
    Feed feed,
    IcebergSettings settings,
    Lake lake,
    Upkeep upkeep,
    ExecutorService loaders,
    long memory,
    LongAdder snapshots,
    SendMetrics sent)
    implements AutoCloseable {
  @Override
  public void close() {
    Threads.stop(loaders);
    upkeep.close();
    lake.close();
  }

  /** Counts the data files of a commit. */
  void onCommitted(List<DataFile> files) {
    files.forEach(file -> sent.onSent(file.recordCount(), file.fileSizeInBytes()));
  }
}
