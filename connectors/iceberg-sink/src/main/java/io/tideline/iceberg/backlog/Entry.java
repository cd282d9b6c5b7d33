package io.tideline.iceberg.backlog;

import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.key.Handles;
import io.tideline.core.delivery.SliceMark;
import io.tideline.state.RowBlock;
import io.tideline.state.format.Fields;
import io.tideline.state.format.StoredFormat;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One item of a table name's backlog. Those of a name are in commit order. */
public sealed interface Entry {
  /** Version 2 adds slices, and reads as version 1 does. */
  StoredFormat<Entry> FORMAT =
      new StoredFormat<>(
          "entry of an Iceberg table's backlog", Entry::write, Entry::read, Entry::read);

  /** The commit ts that the name is complete through once all before this entry is published. */
  long floor();

  /** The key ranges' rows up to this commit ts come before it. */
  default long follows() {
    return floor();
  }

  /** Row changes. The last transaction may go on in the next entry. */
  record Rows(RowBlock rows) implements Entry {
    @Override
    public long floor() {
      return rows.first().commitTs() - 1;
    }
  }

  /** Some of the rows that a load reads. */
  record Existing(RowBlock rows) implements Entry {
    public long snapshotTs() {
      return rows.first().commitTs();
    }

    @Override
    public long floor() {
      return snapshotTs() - 1;
    }
  }

  /** Further {@link Existing} entries follow, which are read just above {@code floor}. */
  record Slice(long floor) implements Entry {}

  /**
   * Follows a slice's rows, and the commits at its ts. A load of one slice has none.
   *
   * @param partial whether the table still lacks rows
   * @param replaced the rows that a backfill has sent again, or has found to be gone
   */
  record SliceEnd(long snapshotTs, boolean partial, List<Handles> replaced) implements Entry {
    @Override
    public long floor() {
      return snapshotTs - 1;
    }
  }

  /**
   * The name has this table from here on.
   *
   * @param opening whether the feed meets the table here, so that nothing happened at {@code ts}
   */
  record Change(long ts, Kind kind, TableDefinition table, boolean opening) implements Entry {
    @Override
    public long floor() {
      return opening ? ts : ts - 1;
    }

    @Override
    public long follows() {
      return ts;
    }
  }

  /** Where the rows of a {@link Change}'s table come from. */
  enum Kind {
    /** They stay, except those of partitions that the table has lost. */
    KEEP(0),
    /** There are none. */
    EMPTY(1),
    /** They follow as {@link Existing} entries. */
    LOAD(2),
    /** Another name hands them over. */
    TAKE(3);

    private final int stored;

    Kind(int stored) {
      this.stored = stored;
    }

    private static Kind of(int stored) {
      return Arrays.stream(values()).filter(kind -> kind.stored == stored).findAny().orElseThrow();
    }
  }

  /**
   * The name loses its table.
   *
   * @param heir the database of the name that takes the table; null if the table is dropped
   */
  record Removal(long ts, @Nullable String heir) implements Entry {
    @Override
    public long follows() {
      return ts;
    }

    @Override
    public long floor() {
      return ts - 1;
    }
  }

  /**
   * The name has left the feed. A transaction or a load above {@code floor} will never be whole.
   */
  record End(long floor) implements Entry {}

  static void write(Entry entry, DataOutput out) throws IOException {
    if (entry instanceof Rows rows) {
      out.writeByte('r');
      Fields.writeBytes(rows.rows.bytes(), out);
    } else if (entry instanceof Existing existing) {
      out.writeByte('x');
      Fields.writeBytes(existing.rows.bytes(), out);
    } else if (entry instanceof Change change) {
      out.writeByte('c');
      out.writeLong(change.ts);
      out.writeByte(change.kind.stored);
      Head.writeTable(change.table, out);
      out.writeBoolean(change.opening);
    } else if (entry instanceof Removal removal) {
      out.writeByte('d');
      out.writeLong(removal.ts);
      Fields.writeOptional(removal.heir, Fields::writeString, out);
    } else if (entry instanceof SliceEnd end) {
      out.writeByte('z');
      out.writeLong(end.snapshotTs);
      out.writeBoolean(end.partial);
      Fields.writeList(end.replaced, SliceMark::writeHandles, out);
    } else {
      out.writeByte(entry instanceof Slice ? 's' : 'e');
      out.writeLong(entry.floor());
    }
  }

  static Entry read(DataInput in) throws IOException {
    return switch (in.readByte()) {
      case 'r' -> new Rows(RowBlock.wrap(Fields.readBytes(in)));
      case 'x' -> new Existing(RowBlock.wrap(Fields.readBytes(in)));
      case 'c' ->
          new Change(in.readLong(), Kind.of(in.readByte()), Head.readTable(in), in.readBoolean());
      case 'd' -> new Removal(in.readLong(), Fields.readOptional(Fields::readString, in));
      case 's' -> new Slice(in.readLong());
      case 'z' ->
          new SliceEnd(
              in.readLong(), in.readBoolean(), Fields.readList(SliceMark::readHandles, in));
      case 'e' -> new End(in.readLong());
      default -> throw new IOException("an entry is of no known kind");
    };
  }
}
