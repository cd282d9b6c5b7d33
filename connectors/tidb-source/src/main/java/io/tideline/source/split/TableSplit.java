package io.tideline.source.split;

import io.tideline.state.Position;
import io.tideline.state.format.Fields;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.flink.util.MathUtils;

/**
 * One name, as of its last batch.
 *
 * @param startTs everything up to here was emitted. A quiet table's goes stale, and GC may pass it:
 *     pull from the greater of this and the global checkpoint
 * @param lastEmitted what the next batch follows
 */
public record TableSplit(String name, long startTs, Position lastEmitted, Snapshot snapshot)
    implements FeedSplit {
  /** How far the reading of existing rows has come. They are read at {@link #snapshotPoint}. */
  public enum Snapshot {
    NONE('n'),
    WANTED('w'),
    /** Its shares are in the readers' splits; none left means that it is done. */
    RUNNING('r'),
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

  public static TableSplit fresh(String name) {
    return new TableSplit(name, 0, Position.NONE, Snapshot.NONE);
  }

  /** A table that the feed meets at {@code ts}, and has emitted nothing of. */
  public static TableSplit opening(String name, long ts, boolean owesExistingRows) {
    return new TableSplit(
        name, ts, Position.NONE, owesExistingRows ? Snapshot.WANTED : Snapshot.NONE);
  }

  /** A name that is dropped and created again stays with one reader, and so in order. */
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
