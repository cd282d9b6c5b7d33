package io.tideline.mysql.schema;

import io.tideline.codec.schema.ColumnType;
import io.tideline.codec.schema.Names;
import io.tideline.codec.schema.SqlType;
import io.tideline.mysql.jdbc.Server;
import org.jspecify.annotations.Nullable;

/**
 * A change of a column's type, which MySQL and MariaDB apply to some values otherwise than TiDB.
 */
record Conversion(String column, ColumnType from, ColumnType to) {
  /** A condition for the rows that might come out differently. Null if none can. */
  @Nullable String doubtfulRows(Server server) {
    String name = Names.quoted(column);
    String any = name + " IS NOT NULL";
    SqlType old = from.sqlType();
    SqlType now = to.sqlType();

    if (old.isString() && now.isString()) {
      // TiDB keeps the bytes when latin1 comes or goes.
      return from.charset().equals("latin1") == to.charset().equals("latin1")
          ? null
          : "CAST(%s AS BINARY) <> CAST(CONVERT(%<s USING ascii) AS BINARY)".formatted(name);
    }
    if (now.isString()) {
      // Each server has its own way to spell these.
      return switch (old) {
        case FLOAT -> any;
        case DOUBLE -> from.scale() >= 0 || from.zerofill() ? any : name + " LIKE '%e%'";
        // MySQL also puts an object's shorter keys first. MariaDB keeps TiDB's text.
        case JSON ->
            "CAST("
                + name
                + " AS CHAR) REGEXP '(^|\\\\[|[ ,:])-?[0-9.]+e'"
                + (server.isMariadb() ? "" : " OR CAST(" + name + " AS CHAR) LIKE '%{%, \"%\": %'");
        case YEAR -> name + " = 0";
        default -> from.zerofill() ? any : null;
      };
    }
    return switch (now) {
      case FLOAT, DOUBLE -> Rounding.applies(to) ? Rounding.doubtfulRows(name, to) : null;
      // A time of day gets the date on which the statement runs.
      case DATE, DATETIME, TIMESTAMP, YEAR -> old == SqlType.TIME ? any : null;
      // MySQL looks a number up among the labels, and TiDB takes it for a position.
      case ENUM, SET ->
          !old.isString()
                  && old != SqlType.ENUM
                  && old != SqlType.SET
                  && to.elements().stream().anyMatch(label -> label.matches("[\\d.]+"))
              ? any
              : null;
      case JSON -> old == SqlType.FLOAT ? any : null;
      default -> null;
    };
  }
}
