package io.tideline.codec.schema;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;

/**
 * What a column's values mean. It leaves out flags that move while a DDL job runs.
 *
 * @param scale fraction digits, or -1 if unspecified
 * @param elements the labels of an ENUM or SET
 */
public record ColumnType(
    SqlType sqlType,
    boolean unsigned,
    boolean zerofill,
    int length,
    int scale,
    String charset,
    List<String> elements) {
  private static final int UNSIGNED_FLAG = 32;
  private static final int ZEROFILL_FLAG = 64;

  static ColumnType parse(JsonNode type) {
    int flags = type.path("Flag").asInt();
    List<String> elements = new ArrayList<>();
    type.path("Elems").forEach(element -> elements.add(element.asText()));
    return new ColumnType(
        SqlType.of(type.path("Tp").asInt()),
        (flags & UNSIGNED_FLAG) != 0,
        (flags & ZEROFILL_FLAG) != 0,
        type.path("Flen").asInt(-1),
        type.path("Decimal").asInt(-1),
        type.path("Charset").asText(""),
        List.copyOf(elements));
  }

  /** Whether this is BINARY, VARBINARY or a BLOB. */
  public boolean isBinaryString() {
    return sqlType.isString() && charset.equals("binary");
  }
}
