package io.tideline.source.split;

import io.tideline.state.Position;
import io.tideline.state.format.Fields;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.flink.util.MathUtils;

/**
 * How far one table name has been emitted. A name, such as {@code `shop`.`orders`}, outlasts the
 * tables that have it: through a drop and a create it is still one ordered stream.
 *
 * @param startTs everything up to here was emitted. It moves only with a batch, so GC may have
 *     passed a quiet table's: pull from the greater of this and the global checkpoint
 * @param lastEmitted the furthest row or schema change emitted, by which replays are recognised
 */
public record TableSplit(String name, long startTs, Position lastEmitted, Snapshot snapshot)
    implements FeedSplit {
  /** How far the reading of existing rows has come. They are read at {@link #snapshotPoint}. */
  public enum Snapshot {
    NONE('n'),
    /** The rows are owed, and the enumerator has not dealt them out yet. */
    WANTED('w'),
    /** The rows left to read are {@link SnapshotShare}s. If a restore finds none, all are sent. */
    RUNNING('r'),
    /** A completed checkpoint holds all the rows, and the name has emitted nothing since. */
    DONE('d');

    private final char stored;

    Snapshot(char stored) {
      this.stored = stored;
    }

    static Snapshot read(DataInput in) throws IOException {
      byte stored = in.readByte();
      for (Snapshot phase : values()) {
        if (phase.stored == stored) {
          return phase;
        }
      }
      throw new IOException("a snapshot is in no known phase");
    }
  }

  /** A name that has no table yet: it waits for the schema change that brings one. */
  public static TableSplit fresh(String name) {
    return new TableSplit(name, 0, Position.NONE, Snapshot.NONE);
  }

  /** A table that the feed meets at {@code ts}, and has emitted nothing of. */
  public static TableSplit opening(String name, long ts, boolean owesExistingRows) {
    return new TableSplit(
        name, ts, Position.NONE, owesExistingRows ? Snapshot.WANTED : Snapshot.NONE);
  }

  /**
   * The subtask that reads a name. It goes by the name and not the table's id, so that a table that
   * is dropped and created again stays in order.
   */
  public static int ownerOf(String name, int parallelism) {
    return MathUtils.murmurHash(name.hashCode()) % parallelism;
  }

  static TableSplit readFields(DataInput in) throws IOException {
    return new TableSplit(
        Fields.readString(in),
        in.readLong(),
        Position.fromBytes(Fields.readBytes(in)),
        Snapshot.read(in));
  }

  public boolean isFresh() {
    return equals(fresh(name));
  }

  public boolean isSnapshotPending() {
    return snapshot == Snapshot.WANTED || snapshot == Snapshot.RUNNING;
  }

  /** Has a meaning only if the phase is not {@link Snapshot#NONE}. */
  public SnapshotPoint snapshotPoint() {
    return SnapshotPoint.after(startTs);
  }

  public TableSplit with(Snapshot phase) {
    return new TableSplit(name, startTs, lastEmitted, phase);
  }

  @Override
  public void writeFields(DataOutput out) throws IOException {
    Fields.writeString(name, out);
    out.writeLong(startTs);
    Fields.writeBytes(lastEmitted.bytes(), out);
    out.writeByte(snapshot.stored);
  }

  @Override
  public String splitId() {
    return name;
  }
}
