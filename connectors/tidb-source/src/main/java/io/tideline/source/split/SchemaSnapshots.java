package io.tideline.source.split;

import io.tideline.codec.catalog.TableDefinition;
import io.tideline.state.format.Fields;
import io.tideline.state.format.StoredFormat;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** How a table's definition is stored. It keeps TiDB's own JSON, so nothing in it is lost. */
public final class SchemaSnapshots {
  public static final StoredFormat<TableDefinition> FORMAT =
      new StoredFormat<>("schema snapshot", SchemaSnapshots::write, SchemaSnapshots::read);

  private SchemaSnapshots() {}

  public static void write(TableDefinition table, DataOutput out) throws IOException {
    Fields.writeString(table.database(), out);
    Fields.writeBytes(table.json(), out);
    Fields.writeList(table.physicalIds(), (id, target) -> target.writeLong(id), out);
  }

  public static TableDefinition read(DataInput in) throws IOException {
    return new TableDefinition(
        Fields.readString(in), Fields.readBytes(in), Fields.readList(DataInput::readLong, in));
  }
}
