package io.tideline.source.split;

import io.tideline.state.format.StoredFormat;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.Serializable;
import org.apache.flink.api.connector.source.SourceSplit;

/** What a reader's checkpoint holds. Together the splits tell all that is left to do. */
public sealed interface FeedSplit extends SourceSplit, Serializable
    permits TableSplit, TableBundle, SnapshotShare {
  /**
   * Version 2 adds bundles, and 3 slices and backfills. Each reads the earlier bytes as they are.
   */
  StoredFormat<FeedSplit> FORMAT =
      new StoredFormat<>(
          "split", FeedSplit::write, FeedSplit::read, FeedSplit::read, FeedSplit::read);

  static void write(FeedSplit split, DataOutput out) throws IOException {
    out.writeByte(
        split instanceof SnapshotShare share
            ? (share.again() ? 3 : 1)
            : split instanceof TableSplit ? 0 : 2);
    split.writeFields(out);
  }

  static FeedSplit read(DataInput in) throws IOException {
    return switch (in.readByte()) {
      case 0 -> TableSplit.readFields(in);
      case 1 -> SnapshotShare.readFields(in, false);
      case 2 -> TableBundle.readFields(in);
      case 3 -> SnapshotShare.readFields(in, true);
      default -> throw new IOException("a split is of no known kind");
    };
  }

  void writeFields(DataOutput out) throws IOException;
}
