package io.tideline.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.codec.catalog.Ddl;
import io.tideline.codec.catalog.SchemaChange;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.key.RecordKeys;
import io.tideline.codec.schema.Names;
import io.tideline.core.delivery.ChangeBatch;
import io.tideline.core.delivery.TableSchema;
import io.tideline.state.Position;
import io.tideline.state.RawRow;
import io.tideline.state.RowBlock;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Batches of tables that have an id and a note. */
final class Batches {
  static final long START = 1L << 58;

  private Batches() {}

  /** The definition at the start, after which its rows are owed. */
  static ChangeBatch opening(String table) {
    return change(table, START - 1, null, true);
  }

  static ChangeBatch alter(String table, long ts) {
    return change(table, ts, new Ddl(17, "db", table, "ALTER " + ts), false);
  }

  static ChangeBatch loaded(String table) {
    return new ChangeBatch(nameOf(table), Position.NONE, null, RowBlock.EMPTY, false, null, START);
  }

  /** Existing rows if the ts is {@link #START}. */
  static ChangeBatch inserts(String table, long ts, List<String> notes) {
    List<RawRow> rows = new ArrayList<>();
    for (String note : notes) {
      byte[] text = note.getBytes(UTF_8);
      byte[] prefix = RecordKeys.start(1);
      byte[] key =
          ByteBuffer.allocate(prefix.length + Long.BYTES)
              .put(prefix)
              .putLong(rows.size() ^ Long.MIN_VALUE)
              .array();
      byte[] value =
          ByteBuffer.allocate(9 + text.length)
              .order(ByteOrder.LITTLE_ENDIAN)
              .put(new byte[] {(byte) 128, 0, 1, 0, 0, 0, 2})
              .putShort((short) text.length)
              .put(text)
              .array();
      rows.add(RawRow.of(ts, ts == START ? 0 : ts - 1, key, value, null));
    }
    return new ChangeBatch(
        nameOf(table),
        Position.NONE,
        new TableSchema(START, definition(table)),
        RowBlock.of(rows),
        ts == START,
        null,
        0);
  }

  private static ChangeBatch change(String table, long ts, @Nullable Ddl ddl, boolean bringsRows) {
    return new ChangeBatch(
        nameOf(table),
        Position.NONE,
        null,
        RowBlock.EMPTY,
        false,
        new SchemaChange(nameOf(table), ts, definition(table), ddl, false, bringsRows),
        ts);
  }

  private static String nameOf(String table) {
    return Names.key("db", table);
  }

  private static TableDefinition definition(String table) {
    String json =
        """
        {"id": 1, "name": {"O": "%s"}, "state": 5, "pk_is_handle": true, "cols": [
          {"id": 1, "name": {"O": "id"}, "offset": 0, "state": 5, "type": {"Tp": 8, "Flag": 3}},
          {"id": 2, "name": {"O": "note"}, "offset": 1, "state": 5, "type": {"Tp": 252, "Charset": "utf8mb4"}}]}
        """
            .formatted(table);
    return new TableDefinition("db", json.getBytes(UTF_8), List.of(1L));
  }
}
