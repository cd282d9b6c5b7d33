package io.tideline.mysql.schema;

import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.ColumnType;
import io.tideline.codec.schema.Names;
import io.tideline.codec.schema.SqlType;
import io.tideline.codec.schema.TableInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * TiDB's rounding of a FLOAT(M,D) or DOUBLE(M,D). On MySQL and MariaDB such a column has no
 * declared digits, so the values that the target makes itself must be rounded for it.
 */
final class Rounding {
  private Rounding() {}

  static boolean applies(ColumnType type) {
    return (type.sqlType() == SqlType.FLOAT || type.sqlType() == SqlType.DOUBLE)
        && type.scale() >= 0;
  }

  /** TiDB keeps a default as it was written, and rounds it when a row takes it. */
  static String ofDefault(String value, ColumnType type) {
    double shift = Double.parseDouble("1E" + type.scale());
    try {
      return Double.toString(Math.rint(Double.parseDouble(value) * shift) / shift);
    } catch (NumberFormatException e) {
      // The target judges a default that is no plain number.
      return value;
    }
  }

  /**
   * Rounds the columns that an ALTER TABLE has just converted; null if there are none. ROUND
   * computes as TiDB does, and a second run changes nothing.
   */
  static @Nullable String afterConversion(Translation table, TableInfo before, TargetTable target) {
    Set<Long> converted =
        before.rowColumns().stream()
            .flatMap(column -> before.twinOf(column).stream())
            .map(ColumnInfo::id)
            .collect(Collectors.toSet());
    List<String> rounded = new ArrayList<>();
    List<String> kept = new ArrayList<>();
    for (ColumnInfo column : table.view().columns()) {
      String name = Names.quoted(column.name());
      if (!target.hasColumn(column.name())) {
        continue;
      }
      if (converted.contains(column.id()) && applies(column.type())) {
        rounded.add(name + " = ROUND(" + name + ", " + column.type().scale() + ")");
      } else if (column.declared().onUpdateNow()) {
        kept.add(", " + name + " = " + name);
      }
    }
    return rounded.isEmpty()
        ? null
        : "UPDATE "
            + table.name().quoted()
            + " SET "
            + String.join(", ", rounded)
            + String.join("", kept);
  }

  /**
   * A condition for the values that {@link #afterConversion} cannot give TiDB's result: those that
   * a lax session has cut to the largest one, and those that round otherwise once they are a FLOAT.
   */
  static String doubtfulRows(String column, ColumnType to) {
    String exact = "ROUND(" + column + " + 0E0, " + to.scale() + ")";
    String tooLarge = "ABS(" + exact + ") >= 1E" + (to.length() - to.scale());
    return to.sqlType() == SqlType.DOUBLE
        ? tooLarge
        : tooLarge
            + " OR CAST("
            + exact
            + " AS FLOAT) <> CAST(ROUND(CAST("
            + column
            + " + 0E0 AS FLOAT), "
            + to.scale()
            + ") AS FLOAT)";
  }
}
