package io.tideline.formats.debezium;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tideline.codec.catalog.Ddl;
import io.tideline.codec.catalog.DdlType;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.ColumnType;
import io.tideline.codec.schema.SqlType;
import io.tideline.codec.schema.TableInfo;
import io.tideline.formats.protocol.MysqlTypes;
import java.math.BigInteger;
import java.sql.Types;
import java.util.Base64;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A DDL message's {@code tableChanges}: each table as the statement left it. */
final class TableChanges {

  private TableChanges() {}

  static ArrayNode of(Ddl ddl, boolean compatible) {
    ArrayNode changes = JsonNodeFactory.instance.arrayNode();
    if (ddl.type() == DdlType.TRUNCATE_TABLE) {
      return changes;
    }
    for (Ddl.Subject subject : ddl.subjects()) {
      TableInfo table = subject.table();
      String former = id(subject.formerDatabase(), subject.formerTable());
      String id = id(subject.database(), table.name());
      ObjectNode change =
          changes
              .addObject()
              .put("type", kind(ddl.type(), compatible))
              .put("id", former.equals(id) ? id : former + "," + id);
      if (ddl.type() == DdlType.DROP_TABLE) {
        change.putNull("table");
      } else {
        describe(table, change.putObject("table"));
      }
    }
    return changes;
  }

  private static String kind(DdlType type, boolean compatible) {
    return switch (type) {
      case CREATE_TABLE, CREATE_VIEW, RECOVER_TABLE -> "CREATE";
      case DROP_TABLE, DROP_VIEW -> "DROP";
      case DROP_INDEX -> compatible ? "DROP" : "ALTER";
      default -> "ALTER";
    };
  }

  private static String id(String database, String table) {
    return '"' + database + "\".\"" + table + '"';
  }

  private static void describe(TableInfo table, ObjectNode out) {
    ArrayNode key =
        out.put("defaultCharsetName", table.charset()).putArray("primaryKeyColumnNames");
    ArrayNode columns = out.putArray("columns");
    for (ColumnInfo column : table.allColumns()) {
      if (column.isPublic() && !column.hidden()) {
        if (column.primaryKey()) {
          key.add(column.name());
        }
        describe(column, columns.size() + 1, columns.addObject());
      }
    }
    out.putNull("comment");
  }

  private static void describe(ColumnInfo column, int position, ObjectNode out) {
    ColumnType type = column.type();
    SqlType sqlType = type.sqlType();
    ColumnInfo.Declared declared = column.declared();
    out.put("name", column.name())
        .put("jdbcType", jdbcType(type))
        .putNull("nativeType")
        .put("comment", declared.comment().isEmpty() ? null : declared.comment())
        .put("defaultValueExpression", defaultOf(column));
    if (type.elements().isEmpty()) {
      out.putNull("enumValues");
    } else {
      ArrayNode labels = out.putArray("enumValues");
      type.elements().forEach(label -> labels.add("'" + label + "'"));
    }
    String attributes = sqlType == SqlType.DECIMAL ? "" : MysqlTypes.attributes(type);
    String arguments =
        sqlType == SqlType.DOUBLE || sqlType == SqlType.VECTOR ? MysqlTypes.arguments(type) : "";
    boolean text =
        (sqlType.isString() || !type.elements().isEmpty()) && !type.charset().equals("binary");
    boolean scaled =
        sqlType == SqlType.DECIMAL || sqlType == SqlType.FLOAT || sqlType == SqlType.DOUBLE;
    boolean automatic =
        declared.autoIncrement() || (declared.onUpdateNow() && sqlType == SqlType.TIMESTAMP);
    int length = length(type);
    out.put("typeName", (MysqlTypes.name(type) + attributes).toUpperCase(Locale.ROOT))
        .put(
            "typeExpression",
            (MysqlTypes.name(type) + arguments + attributes).toUpperCase(Locale.ROOT))
        .put("charsetName", text ? type.charset() : null)
        .put("length", length < 0 ? null : Integer.valueOf(length))
        .put("scale", scaled && type.scale() >= 0 ? Integer.valueOf(type.scale()) : null)
        .put("position", position)
        .put("optional", !column.notNull())
        .put("autoIncremented", automatic)
        .put("generated", automatic);
  }

  private static @Nullable String defaultOf(ColumnInfo column) {
    String bits = column.declared().defaultBits();
    if (bits != null) {
      return new BigInteger(1, Base64.getDecoder().decode(bits)).toString(2);
    }
    String text = column.declared().defaultValue();
    // Debezium's own spelling of a default that is the clock.
    return "CURRENT_TIMESTAMP".equalsIgnoreCase(text) ? "1970-01-01 00:00:00" : text;
  }

  /** The column's length. Negative if the type has none, or has just its default display width. */
  private static int length(ColumnType type) {
    int sign = type.unsigned() ? 0 : 1;
    return switch (type.sqlType()) {
      case DATETIME, TIMESTAMP, TIME -> type.scale();
      case TINYINT -> unless(type.zerofill() ? 4 : 3 + sign, type);
      case SMALLINT -> unless(5 + sign, type);
      case MEDIUMINT -> unless(8 + sign, type);
      case INT -> unless(10 + sign, type);
      case BIGINT -> unless(20, type);
      case FLOAT -> unless(12, type);
      case DOUBLE -> unless(22, type);
      case BIT, CHAR -> unless(1, type);
      case VARCHAR, VAR_STRING, DECIMAL, YEAR, VECTOR -> type.length();
      case ENUM -> 1;
      case SET -> 2 * type.elements().size() - 1;
      default -> -1;
    };
  }

  private static int unless(int usual, ColumnType type) {
    return type.length() == usual ? -1 : type.length();
  }

  private static int jdbcType(ColumnType type) {
    boolean binary = type.isBinaryString();
    return switch (type.sqlType()) {
      case TINYINT, SMALLINT -> Types.SMALLINT;
      case MEDIUMINT, INT, YEAR -> Types.INTEGER;
      case BIGINT -> Types.BIGINT;
      case FLOAT -> Types.FLOAT;
      case DOUBLE -> Types.DOUBLE;
      case DECIMAL -> Types.DECIMAL;
      case DATE -> Types.DATE;
      case DATETIME -> Types.TIMESTAMP;
      case TIMESTAMP -> Types.TIMESTAMP_WITH_TIMEZONE;
      case TIME -> Types.TIME;
      case BIT -> Types.BIT;
      case JSON -> Types.OTHER;
      case CHAR, ENUM, SET -> binary ? Types.BINARY : Types.CHAR;
      case TINYTEXT, TEXT, MEDIUMTEXT, LONGTEXT -> binary ? Types.BLOB : Types.VARCHAR;
      case VARCHAR, VAR_STRING, VECTOR, UNKNOWN -> binary ? Types.VARBINARY : Types.VARCHAR;
    };
  }
}
