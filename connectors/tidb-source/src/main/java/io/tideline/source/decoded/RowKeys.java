package io.tideline.source.decoded;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.protobuf.ByteString;
import io.tideline.codec.key.RecordKeys;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.SqlType;
import io.tideline.codec.schema.TableInfo;
import io.tideline.tikv.Memcomparable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds TiKV's keys of a row from the values of its clustered primary key. */
final class RowKeys {
  private static final int BYTES_FLAG = 1;
  private static final int SIGNED_FLAG = 3;
  private static final int UNSIGNED_FLAG = 4;
  private static final Set<SqlType> INTEGERS =
      Set.of(SqlType.TINYINT, SqlType.SMALLINT, SqlType.MEDIUMINT, SqlType.INT, SqlType.BIGINT);

  private final TableInfo table;
  private final List<ColumnInfo> columns;

  RowKeys(TableInfo table) {
    this.table = table;
    columns = table.handleColumns();
  }

  /** Why a table's keys cannot be built; null if they can. */
  static @Nullable String obstacle(TableInfo table, JsonNode json) {
    if (table.handleColumns().isEmpty()) {
      return "it has no clustered primary key";
    }
    for (ColumnInfo column : table.handleColumns()) {
      String collation = json.path("cols").path(column.offset()).at("/type/Collate").asText();
      // Under any other collation, the key holds weights in place of the text.
      boolean bytes =
          column.type().sqlType().isString()
              && collation.matches("binary|(ascii|latin1|utf8|utf8mb4|utf8mb4_0900)_bin");
      if (!bytes && !INTEGERS.contains(column.type().sqlType())) {
        return "its key's column `%s` is neither an integer nor a string with a binary collation"
            .formatted(column.name());
      }
    }
    for (JsonNode index : json.path("index_info")) {
      for (JsonNode part : index.path("idx_cols")) {
        if (index.path("is_primary").asBoolean() && part.path("length").asInt() > 0) {
          return "its key holds only a prefix of a column";
        }
      }
    }
    return null;
  }

  /**
   * The keys that the row may have: one in each partition, with and without a text's trailing
   * spaces, which TiDB leaves out of the key under some collations and settings.
   *
   * @param values in the key's order: a {@link Long} for an integer, bytes for a string
   */
  List<byte[]> of(List<Object> values) {
    List<ByteString> handles = List.of(ByteString.EMPTY);
    for (int i = 0; i < columns.size(); i++) {
      List<ByteString> datums = datums(columns.get(i), values.get(i));
      handles = handles.stream().flatMap(head -> datums.stream().map(head::concat)).toList();
    }
    List<byte[]> keys = new ArrayList<>();
    for (long id : table.physicalIds()) {
      handles.forEach(
          handle ->
              keys.add(ByteString.copyFrom(RecordKeys.start(id)).concat(handle).toByteArray()));
    }
    return keys;
  }

  private List<ByteString> datums(ColumnInfo column, Object value) {
    if (value instanceof Long number) {
      if (table.handle() == TableInfo.Handle.INTEGER) {
        return List.of(bigEndian(number ^ Long.MIN_VALUE));
      }
      return List.of(
          column.type().unsigned()
              ? flagged(UNSIGNED_FLAG, bigEndian(number))
              : flagged(SIGNED_FLAG, bigEndian(number ^ Long.MIN_VALUE)));
    }
    ByteString text = ByteString.copyFrom((byte[]) value);
    int end = text.size();
    while (end > 0 && text.byteAt(end - 1) == ' ') {
      end--;
    }
    return Stream.of(text, text.substring(0, end))
        .distinct()
        .map(bytes -> flagged(BYTES_FLAG, Memcomparable.encode(bytes)))
        .toList();
  }

  private static ByteString bigEndian(long number) {
    return ByteString.copyFrom(ByteBuffer.allocate(Long.BYTES).putLong(number).array());
  }

  private static ByteString flagged(int flag, ByteString datum) {
    return ByteString.copyFrom(new byte[] {(byte) flag}).concat(datum);
  }
}
