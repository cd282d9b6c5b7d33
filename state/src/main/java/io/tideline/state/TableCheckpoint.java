package io.tideline.state;

import io.tideline.state.format.Fields;
import io.tideline.state.format.StoredFormat;

/**
 * How far one table name has been delivered.
 *
 * @param delivered the last row or schema change sent on
 * @param schemaTs the ts of the schema snapshot that decodes the rows after it, or {@link
 *     #NO_SCHEMA} while the name has no table
 */
public record TableCheckpoint(Position delivered, long schemaTs) {
  public static final long NO_SCHEMA = -1;
  public static final TableCheckpoint NONE = new TableCheckpoint(Position.NONE, NO_SCHEMA);

  public static final StoredFormat<TableCheckpoint> FORMAT =
      new StoredFormat<>(
          "table checkpoint",
          (checkpoint, out) -> {
            Fields.writeBytes(checkpoint.delivered.bytes(), out);
            out.writeLong(checkpoint.schemaTs);
          },
          in -> new TableCheckpoint(Position.fromBytes(Fields.readBytes(in)), in.readLong()));
}
