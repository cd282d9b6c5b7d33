package io.tideline.mysql.write;

import io.tideline.codec.catalog.SchemaChange;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.core.delivery.BatchTypes;
import io.tideline.core.delivery.ChangeBatch;
import io.tideline.core.delivery.TableSchema;
import io.tideline.state.Position;
import io.tideline.state.RawRow;
import io.tideline.state.RowBlock;
import io.tideline.state.format.Fields;
import io.tideline.state.format.StoredFormat;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;

/** How a batch that waits lies in keyed state. */
final class StoredBatch {
  static final StoredFormat<ChangeBatch> FORMAT =
      new StoredFormat<>(
          "batch that waits for the MySQL target", StoredBatch::write, StoredBatch::read);

  private StoredBatch() {}

  private static void write(ChangeBatch batch, DataOutput out) throws IOException {
    Fields.writeString(batch.name(), out);
    Fields.writeOptional(
        batch.schema(),
        (schema, target) -> {
          target.writeLong(schema.ts());
          writeDefinition(schema.definition(), target);
        },
        out);
    Fields.writeList(batch.rows().toList(), StoredBatch::writeRow, out);
    Fields.writeOptional(batch.change(), StoredBatch::writeChange, out);
    out.writeLong(batch.completeThrough());
  }

  private static ChangeBatch read(DataInput in) throws IOException {
    return new ChangeBatch(
        Fields.readString(in),
        Position.NONE,
        Fields.readOptional(
            source -> new TableSchema(source.readLong(), readDefinition(source)), in),
        RowBlock.of(Fields.readList(StoredBatch::readRow, in)),
        false,
        Fields.readOptional(StoredBatch::readChange, in),
        in.readLong());
  }

  private static void writeRow(RawRow row, DataOutput out) throws IOException {
    Fields.writeBytes(row.position().bytes(), out);
    Fields.writeOptional(row.value(), Fields::writeBytes, out);
    Fields.writeOptional(row.oldValue(), Fields::writeBytes, out);
    out.writeBoolean(row.halfOfUpdate());
  }

  private static RawRow readRow(DataInput in) throws IOException {
    return new RawRow(
        Position.fromBytes(Fields.readBytes(in)),
        Fields.readOptional(Fields::readBytes, in),
        Fields.readOptional(Fields::readBytes, in),
        in.readBoolean());
  }

  /** A destination has no use for physical ids. */
  private static void writeDefinition(TableDefinition table, DataOutput out) throws IOException {
    Fields.writeString(table.database(), out);
    Fields.writeBytes(table.json(), out);
  }

  private static TableDefinition readDefinition(DataInput in) throws IOException {
    return new TableDefinition(Fields.readString(in), Fields.readBytes(in), List.of());
  }

  private static void writeChange(SchemaChange change, DataOutput out) throws IOException {
    BatchTypes.writeChange(change, StoredBatch::writeDefinition, out);
  }

  private static SchemaChange readChange(DataInput in) throws IOException {
    return BatchTypes.readChange(StoredBatch::readDefinition, in);
  }
}
