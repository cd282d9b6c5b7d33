package io.tideline.kafka.transaction;

import io.tideline.state.Position;
import io.tideline.state.format.Fields;
import io.tideline.state.format.StoredFormat;
import io.tideline.state.format.StreamType;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * A number of rows that one transaction has in one table.
 *
 * @param collection the table, as Debezium names it
 */
record Tally(long commitTs, long startTs, String collection, long rows) {
  static final StreamType<Tally> TYPE = new StreamType<>(Tally.class, Tally::write, Tally::read);
  static final StoredFormat<Tally> FORMAT =
      new StoredFormat<>("transaction tally", Tally::write, Tally::read);

  /** Stands for the global checkpoint: every tally up to {@code ts} has come before it. */
  static Tally wholeThrough(long ts) {
    return new Tally(ts, 0, "", 0);
  }

  boolean isGlobalCheckpoint() {
    return startTs == 0;
  }

  boolean isOf(Position row) {
    return commitTs == row.commitTs() && startTs == row.startTs();
  }

  private static void write(Tally tally, DataOutput out) throws IOException {
    out.writeLong(tally.commitTs);
    out.writeLong(tally.startTs);
    Fields.writeString(tally.collection, out);
    out.writeLong(tally.rows);
  }

  private static Tally read(DataInput in) throws IOException {
    return new Tally(in.readLong(), in.readLong(), Fields.readString(in), in.readLong());
  }
}
