package io.tideline.core.delivery;

import io.tideline.codec.catalog.Ddl;
import io.tideline.codec.catalog.SchemaChange;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.state.Position;
import io.tideline.state.RowBlock;
import io.tideline.state.format.Fields;
import io.tideline.state.format.Reader;
import io.tideline.state.format.StreamType;
import io.tideline.state.format.Writer;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/** How batches and their parts cross the network. No form here has a version. */
public final class BatchTypes {
  public static final TypeInformation<ChangeBatch> BATCH =
      new StreamType<>(ChangeBatch.class, BatchTypes::write, BatchTypes::read);

  private BatchTypes() {}

  public static RowBlock readRows(DataInput in) throws IOException {
    return RowBlock.wrap(Fields.readBytes(in));
  }

  public static Position readPosition(DataInput in) throws IOException {
    return Position.fromBytes(Fields.readBytes(in));
  }

  public static void writeChange(SchemaChange change, DataOutput out) throws IOException {
    writeChange(change, TableDefinition::send, out);
  }

  /** The MySQL destination stores this form, and a test of its own pins the bytes. */
  public static void writeChange(
      SchemaChange change, Writer<TableDefinition> definition, DataOutput out) throws IOException {
    Fields.writeString(change.name(), out);
    out.writeLong(change.commitTs());
    Fields.writeOptional(change.definition(), definition, out);
    Fields.writeOptional(change.ddl(), BatchTypes::writeDdl, out);
    out.writeBoolean(change.joint());
    out.writeBoolean(change.bringsRows());
    Fields.writeList(change.reads(), Fields::writeString, out);
  }

  public static SchemaChange readChange(DataInput in) throws IOException {
    return readChange(TableDefinition::receive, in);
  }

  public static SchemaChange readChange(Reader<TableDefinition> definition, DataInput in)
      throws IOException {
    return new SchemaChange(
        Fields.readString(in),
        in.readLong(),
        Fields.readOptional(definition, in),
        Fields.readOptional(BatchTypes::readDdl, in),
        in.readBoolean(),
        in.readBoolean(),
        Fields.readList(Fields::readString, in));
  }

  public static void write(ChangeBatch batch, DataOutput out) throws IOException {
    Fields.writeString(batch.name(), out);
    Fields.writeBytes(batch.previous().bytes(), out);
    Fields.writeOptional(
        batch.schema(),
        (schema, target) -> {
          target.writeLong(schema.ts());
          schema.definition().send(target);
        },
        out);
    Fields.writeBytes(batch.rows().bytes(), out);
    out.writeBoolean(batch.existing());
    Fields.writeOptional(batch.change(), BatchTypes::writeChange, out);
    out.writeLong(batch.completeThrough());
    Fields.writeString(batch.key(), out);
    Fields.writeOptional(batch.slice(), SliceMark::write, out);
  }

  public static ChangeBatch read(DataInput in) throws IOException {
    return new ChangeBatch(
        Fields.readString(in),
        readPosition(in),
        Fields.readOptional(
            source -> new TableSchema(source.readLong(), TableDefinition.receive(source)), in),
        readRows(in),
        in.readBoolean(),
        Fields.readOptional(BatchTypes::readChange, in),
        in.readLong(),
        Fields.readString(in),
        Fields.readOptional(SliceMark::read, in));
  }

  private static void writeDdl(Ddl ddl, DataOutput out) throws IOException {
    out.writeInt(ddl.code());
    Fields.writeString(ddl.database(), out);
    Fields.writeString(ddl.table(), out);
    Fields.writeString(ddl.sql(), out);
    Fields.writeList(ddl.subjects(), BatchTypes::writeSubject, out);
    Fields.writeList(ddl.following(), BatchTypes::writeDdl, out);
  }

  private static void writeSubject(Ddl.Subject subject, DataOutput out) throws IOException {
    Fields.writeString(subject.formerDatabase(), out);
    Fields.writeString(subject.formerTable(), out);
    Fields.writeString(subject.database(), out);
    Fields.writeString(subject.json(), out);
  }

  private static Ddl.Subject readSubject(DataInput in) throws IOException {
    return new Ddl.Subject(
        Fields.readString(in), Fields.readString(in), Fields.readString(in), Fields.readString(in));
  }

  private static Ddl readDdl(DataInput in) throws IOException {
    return new Ddl(
        in.readInt(),
        Fields.readString(in),
        Fields.readString(in),
        Fields.readString(in),
        Fields.readList(BatchTypes::readSubject, in),
        Fields.readList(BatchTypes::readDdl, in));
  }
}
