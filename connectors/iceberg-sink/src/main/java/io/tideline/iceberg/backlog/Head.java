package io.tideline.iceberg.backlog;

import io.tideline.codec.catalog.TableDefinition;
import io.tideline.state.format.Fields;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a table name stands before the first entry of its backlog.
 *
 * @param table null while the name has none
 * @param published the Iceberg table has been seen at this commit ts, and must never be below it
 * @param tagged the syncpoints up to here are dealt with. For a key range, its last schema change
 * @param load set while the table's rows are being staged
 */
public record Head(
    @Nullable TableDefinition table, long published, long tagged, @Nullable Load load) {
  public static final Head NONE = new Head(null, 0, 0, null);

  /**
   * @param ts that of the change which brought the table, or the last before a later slice. Its
   *     rows are read just above it
   * @param floor what the name is complete through until the load is published
   * @param layout null until the first files are staged
   */
  public record Load(long ts, long floor, @Nullable Layout layout) {
    public long snapshotTs() {
      return ts + 1;
    }
  }

  /**
   * What staged files were written for. A restore keeps to it, even under other settings.
   *
   * @param schema in Iceberg's JSON, as is {@code spec}
   */
  public record Layout(String location, String filePrefix, String schema, String spec) {}

  /**
   * Whether the load adds to a published table. One that replaces the table has published nothing.
   */
  public boolean isInLaterSlice() {
    return load != null && published > 0;
  }

  public Head publishedAt(long ts) {
    return new Head(table, Math.max(published, ts), tagged, load);
  }

  public Head taggedThrough(long ts) {
    return new Head(table, published, Math.max(tagged, ts), load);
  }

  public Head with(@Nullable Load next) {
    return new Head(table, published, tagged, next);
  }

  public Head with(TableDefinition next) {
    return new Head(next, published, tagged, load);
  }

  void write(DataOutput out) throws IOException {
    Fields.writeOptional(table, Head::writeTable, out);
    out.writeLong(published);
    out.writeLong(tagged);
    Fields.writeOptional(load, Head::writeLoad, out);
  }

  static Head read(DataInput in) throws IOException {
    return new Head(
        Fields.readOptional(Head::readTable, in),
        in.readLong(),
        in.readLong(),
        Fields.readOptional(Head::readLoad, in));
  }

  /** The JSON has the physical ids too. */
  static void writeTable(TableDefinition table, DataOutput out) throws IOException {
    Fields.writeString(table.database(), out);
    Fields.writeBytes(table.json(), out);
  }

  static TableDefinition readTable(DataInput in) throws IOException {
    return new TableDefinition(Fields.readString(in), Fields.readBytes(in), List.of());
  }

  private static void writeLoad(Load load, DataOutput out) throws IOException {
    out.writeLong(load.ts);
    out.writeLong(load.floor);
    Fields.writeOptional(load.layout, Head::writeLayout, out);
  }

  private static Load readLoad(DataInput in) throws IOException {
    return new Load(in.readLong(), in.readLong(), Fields.readOptional(Head::readLayout, in));
  }

  private static void writeLayout(Layout layout, DataOutput out) throws IOException {
    for (String field : List.of(layout.location, layout.filePrefix, layout.schema, layout.spec)) {
      Fields.writeString(field, out);
    }
  }

  private static Layout readLayout(DataInput in) throws IOException {
    return new Layout(
        Fields.readString(in), Fields.readString(in), Fields.readString(in), Fields.readString(in));
  }
}
