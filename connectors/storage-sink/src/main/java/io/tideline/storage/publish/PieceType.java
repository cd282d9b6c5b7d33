package io.tideline.storage.publish;

import io.tideline.state.Position;
import io.tideline.state.format.Fields;
import io.tideline.state.format.StreamType;
import io.tideline.storage.layout.SchemaFile;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/** How pieces cross the network. */
public final class PieceType {
  public static final TypeInformation<Piece> TYPE =
      new StreamType<>(Piece.class, PieceType::write, PieceType::read);

  private PieceType() {}

  private static void write(Piece piece, DataOutput out) throws IOException {
    if (piece instanceof Piece.Rows rows) {
      out.writeByte(0);
      out.writeUTF(rows.name());
      out.writeUTF(rows.tableDirectory());
      out.writeUTF(rows.partitionLevel());
      out.writeBoolean(rows.existing());
      Fields.writeBytes(rows.first().bytes(), out);
      Fields.writeBytes(rows.last().bytes(), out);
      out.writeUTF(rows.staged());
      out.writeLong(rows.size());
    } else if (piece instanceof Piece.Schema schema) {
      out.writeByte(1);
      out.writeUTF(schema.name());
      out.writeLong(schema.commitTs());
      out.writeBoolean(schema.isChange());
      out.writeBoolean(schema.startsAnew());
      Fields.writeList(schema.statements(), PieceType::writeDraft, out);
      Fields.writeOptional(schema.table(), PieceType::writeDraft, out);
    } else if (piece instanceof Piece.Complete complete) {
      out.writeByte(2);
      out.writeUTF(complete.name());
      out.writeLong(complete.throughTs());
    } else {
      out.writeByte(3);
      out.writeUTF(((Piece.Greeting) piece).writer());
    }
  }

  private static Piece read(DataInput in) throws IOException {
    return switch (in.readByte()) {
      case 0 ->
          new Piece.Rows(
              in.readUTF(),
              in.readUTF(),
              in.readUTF(),
              in.readBoolean(),
              Position.fromBytes(Fields.readBytes(in)),
              Position.fromBytes(Fields.readBytes(in)),
              in.readUTF(),
              in.readLong());
      case 1 ->
          new Piece.Schema(
              in.readUTF(),
              in.readLong(),
              in.readBoolean(),
              in.readBoolean(),
              Fields.readList(PieceType::readDraft, in),
              Fields.readOptional(PieceType::readDraft, in));
      case 2 -> new Piece.Complete(in.readUTF(), in.readLong());
      default -> new Piece.Greeting(in.readUTF());
    };
  }

  private static void writeDraft(Piece.Draft draft, DataOutput out) throws IOException {
    SchemaFile file = draft.file();
    out.writeUTF(draft.name());
    Fields.writeList(draft.directories(), Fields::writeString, out);
    out.writeUTF(file.database());
    out.writeUTF(file.table());
    Fields.writeString(file.query(), out);
    out.writeInt(file.type());
    Fields.writeList(file.columns(), Fields::writeString, out);
    out.writeLong(file.checksum());
    out.writeUTF(draft.fingerprint());
  }

  private static Piece.Draft readDraft(DataInput in) throws IOException {
    return new Piece.Draft(
        in.readUTF(),
        Fields.readList(Fields::readString, in),
        new SchemaFile(
            in.readUTF(),
            in.readUTF(),
            Fields.readString(in),
            in.readInt(),
            Fields.readList(Fields::readString, in),
            in.readLong()),
        in.readUTF());
  }
}
