package io.tideline.storage.layout;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.ColumnType;
import io.tideline.codec.schema.SqlType;
import io.tideline.formats.protocol.MysqlTypes;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** One column as a schema file describes it. */
final class SchemaColumn {
  private SchemaColumn() {}

  static String json(ColumnInfo column, boolean withId) {
    ColumnType type = column.type();
    Map<String, String> fields = new LinkedHashMap<>();
    if (withId) {
      fields.put("ColumnId", Long.toString(column.id()));
    }
    fields.put("ColumnName", column.name());
    fields.put(
        "ColumnType",
        MysqlTypes.name(type).toUpperCase(Locale.ROOT) + (type.unsigned() ? " UNSIGNED" : ""));
    String bits = column.declared().defaultBits();
    String byDefault =
        type.sqlType() == SqlType.BIT && bits != null
            ? new String(Base64.getDecoder().decode(bits), UTF_8)
            : column.declared().defaultValue();
    if (byDefault != null) {
      fields.put("ColumnDefault", byDefault);
    }
    long usualLength = usualLength(type.sqlType());
    if (usualLength != 0) {
      fields.put("ColumnPrecision", Long.toString(type.length() < 0 ? usualLength : type.length()));
    }
    boolean hasScale =
        switch (type.sqlType()) {
          case DECIMAL -> true;
          case FLOAT, DOUBLE, TIME, DATETIME, TIMESTAMP -> type.scale() > 0;
          default -> false;
        };
    if (hasScale) {
      fields.put("ColumnScale", Integer.toString(Math.max(0, type.scale())));
    }
    if (column.notNull()) {
      fields.put("ColumnNullable", "false");
    }
    if (column.primaryKey()) {
      fields.put("ColumnIsPk", "true");
    }
    fields.replaceAll((name, value) -> GoJson.quote(value));
    if (!type.elements().isEmpty()) {
      fields.put("ColumnElems", GoJson.array(type.elements().stream().map(GoJson::quote).toList()));
    }
    return GoJson.object(fields);
  }

  /** The display length of a type that declares none; zero for a type that is shown without one. */
  private static long usualLength(SqlType type) {
    return switch (type) {
      case BIT, CHAR -> 1;
      case TINYINT, YEAR -> 4;
      case VAR_STRING, VARCHAR -> 5;
      case SMALLINT -> 6;
      case MEDIUMINT -> 9;
      case DECIMAL -> 10;
      case INT -> 11;
      case FLOAT -> 12;
      case BIGINT -> 20;
      case DOUBLE -> 22;
      case TINYTEXT -> 0xff;
      case TEXT -> 0xffff;
      case MEDIUMTEXT -> 0xff_ffff;
      case LONGTEXT -> 0xffff_ffffL;
      default -> 0;
    };
  }
}
