package io.tideline.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tideline.codec.row.Row;
import io.tideline.codec.row.RowDecoder;
import io.tideline.codec.schema.TableInfo;
import io.tideline.codec.text.TextBuffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;

/** Table definitions and stored rows for tests. */
public final class Fixtures {
  public static final int NOT_NULL = 1;
  public static final int PRIMARY = 3;
  public static final int UNSIGNED = 32;
  public static final String KEY_PREFIX = "74 8000000000000064 5f72";
  public static final byte[] KEY = hex(KEY_PREFIX + "8000000000000001");

  private Fixtures() {}

  public static byte[] hex(String text) {
    return HexFormat.of().parseHex(text.replace(" ", ""));
  }

  public static ObjectNode named(String field, String name) {
    ObjectNode node = JsonNodeFactory.instance.objectNode().put("state", 5);
    node.putObject(field).put("O", name).put("L", name.toLowerCase(Locale.ROOT));
    return node;
  }

  public static ObjectNode column(int id, int type, int flags) {
    return column(id, type, flags, -1);
  }

  public static ObjectNode column(int id, int type, int flags, int scale) {
    ObjectNode column = named("name", "c" + id).put("id", id).putNull("origin_default");
    ObjectNode fieldType = column.putObject("type").put("Tp", type).put("Flag", flags);
    fieldType.put("Flen", 20).put("Decimal", scale).put("Charset", "utf8mb4");
    fieldType.put("Collate", "utf8mb4_bin").putArray("Elems").add("a").add("b").add("c");
    return column;
  }

  public static ObjectNode table(long id, String name, ObjectNode... columns) {
    ObjectNode table = named("name", name).put("id", id).putNull("view").putNull("partition");
    for (int i = 0; i < columns.length; i++) {
      table.withArray("cols").add(columns[i].deepCopy().put("offset", i));
    }
    return table;
  }

  public static ObjectNode table(ObjectNode... columns) {
    return table(100, "t", columns);
  }

  /** Adds a unique index and returns it. */
  public static ObjectNode addIndex(ObjectNode table, boolean primary, int... offsets) {
    ObjectNode index = table.withArray("index_info").addObject();
    index.put("id", table.get("index_info").size()).put("state", 5);
    index.put("is_primary", primary).put("is_unique", true);
    for (int offset : offsets) {
      index.withArray("idx_cols").addObject().put("offset", offset).put("length", -1);
    }
    return index;
  }

  public static byte[] json(ObjectNode node) {
    return node.toString().getBytes(UTF_8);
  }

  /** A large-format row that holds one column. */
  public static byte[] rowOf(int columnId, byte[] data) {
    ByteBuffer row = ByteBuffer.allocate(14 + data.length).order(ByteOrder.LITTLE_ENDIAN);
    return row.put(hex("80 01 0100 0000")).putInt(columnId).putInt(data.length).put(data).array();
  }

  public static List<String> decode(ObjectNode table, byte[] key, byte[] value) {
    TableInfo info = TableInfo.parse(json(table));
    return texts(new RowDecoder(info).decode(key, value), info.rowColumns().size());
  }

  /** Each column's text, with "NULL" for NULL. */
  public static List<String> texts(Row row, int columns) {
    List<String> texts = new ArrayList<>();
    for (int i = 0; i < columns; i++) {
      TextBuffer text = new TextBuffer();
      if (row.isNull(i)) {
        text.append("NULL");
      } else {
        row.appendText(i, text);
      }
      texts.add(text.toString());
    }
    return texts;
  }
}
