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
public record TableSplit(
    String name, long startTs, Position lastEmitted, Snapshot snapshot, TableLoad load)
    implements FeedSplit {
  public TableSplit(String name, long startTs, Position lastEmitted, Snapshot snapshot) {
    this(name, startTs, lastEmitted, snapshot, TableLoad.NONE);
  }

  /**
   * How far the latest slice of existing rows has come. They are read at {@link #snapshotPoint}.
   */
  public enum Snapshot {
    NONE('n'),
    /** The rows are owed, and the enumerator has not dealt them out yet. */
    WANTED('w'),
    /** The rows left to read are {@link SnapshotShare}s. */
    RUNNING('r'),
    /**
     * A completed checkpoint holds all the slice's rows, and the name has emitted nothing since.
     */
    DONE('d');

    private final char stored;

    Snapshot(char stored) {
      this.stored = stored;
    }

    static Snapshot of(int stored) throws IOException {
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
   * is dropped and created again stays in order. The shards of a range share one.
   */
  public static int ownerOf(String name, int parallelism) {
    Shard shard = Shard.of(name);
    return MathUtils.murmurHash((shard == null ? name : shard.range()).hashCode()) % parallelism;
  }

  /** From version 3 on, a phase in upper case is followed by a load. */
  static TableSplit readFields(DataInput in) throws IOException {
    String name = Fields.readString(in);
    long startTs = in.readLong();
    Position lastEmitted = Position.fromBytes(Fields.readBytes(in));
    int phase = in.readUnsignedByte();
    return new TableSplit(
        name,
        startTs,
        lastEmitted,
        Snapshot.of(Character.toLowerCase(phase)),
        Character.isUpperCase(phase) ? TableLoad.read(in) : TableLoad.NONE);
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
    return new TableSplit(name, startTs, lastEmitted, phase, load);
  }

  public TableSplit with(TableLoad next) {
    return new TableSplit(name, startTs, lastEmitted, snapshot, next);
  }

  /** With everything up to {@code ts} emitted. */
  public TableSplit at(long ts, Snapshot phase) {
    return new TableSplit(name, ts, lastEmitted, phase, load);
  }

  /**
   * A restore reads emitted rows again. The higher position is kept, so that they are recognised as
   * replays.
   */
  public TableSplit having(Position emitted) {
    return emitted.isAfter(lastEmitted)
        ? new TableSplit(name, startTs, emitted, snapshot, load)
        : this;
  }

  @Override
  public void writeFields(DataOutput out) throws IOException {
    Fields.writeString(name, out);
    out.writeLong(startTs);
    Fields.writeBytes(lastEmitted.bytes(), out);
    if (load.equals(TableLoad.NONE)) {
      out.writeByte(snapshot.stored);
    } else {
      out.writeByte(Character.toUpperCase(snapshot.stored));
      load.write(out);
    }
  }

  @Override
  public String splitId() {
    return name;
  }
}
