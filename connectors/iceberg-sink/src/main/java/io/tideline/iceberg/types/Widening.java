package io.tideline.iceberg.types;

import io.tideline.codec.schema.ColumnType;
import io.tideline.codec.schema.SqlType;
import java.util.Collections;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;

/** Which changes of a column's type leave every value in Iceberg's files right. */
final class Widening {
  private static final int MOST_BYTES_PER_CHAR = 4;

  private Widening() {}

  /** A narrower type does not qualify: under a lax {@code sql_mode}, TiDB cuts values to fit it. */
  static boolean keepsValues(ColumnType from, ColumnType to) {
    Type old = ColumnMapping.of(from).type();
    Type now = ColumnMapping.of(to).type();
    return (old.equals(now)
            || (now.isPrimitiveType() && TypeUtil.isPromotionAllowed(old, now.asPrimitiveType())))
        && (from.equals(to) || holds(from, to));
  }

  private static boolean holds(ColumnType from, ColumnType to) {
    boolean sameKind = from.sqlType() == to.sqlType();
    boolean keepsSign = from.unsigned() || !to.unsigned();
    return switch (from.sqlType()) {
      case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT ->
          keepsSign && valueBits(to) >= valueBits(from);
      // With (M,D), TiDB rounds.
      case FLOAT, DOUBLE -> keepsSign && to.scale() < 0;
      case DECIMAL ->
          sameKind && keepsSign && from.scale() == to.scale() && to.length() >= from.length();
      case DATETIME, TIMESTAMP, TIME -> sameKind && to.scale() >= from.scale();
      case BIT -> sameKind && to.length() >= from.length();
      case ENUM, SET -> sameKind && Collections.indexOfSubList(to.elements(), from.elements()) == 0;
      case CHAR, VARCHAR, VAR_STRING, TINYTEXT, TEXT, MEDIUMTEXT, LONGTEXT -> holdsText(from, to);
      case DATE, YEAR, JSON, VECTOR, UNKNOWN -> sameKind;
    };
  }

  /** The bits of an integer type's largest value; zero for any other type. */
  private static int valueBits(ColumnType type) {
    int sign = type.unsigned() ? 0 : 1;
    return switch (type.sqlType()) {
      case TINYINT -> 8 - sign;
      case SMALLINT -> 16 - sign;
      case MEDIUMINT -> 24 - sign;
      case INT -> 32 - sign;
      case BIGINT -> 64 - sign;
      default -> 0;
    };
  }

  private static boolean holdsText(ColumnType from, ColumnType to) {
    if (!to.sqlType().isString()
        || !(from.charset().equals(to.charset()) || to.charset().equals("utf8mb4"))) {
      return false;
    }
    if (to.sqlType() == SqlType.CHAR) {
      // CHAR drops spaces at the end, and BINARY pads with zeros.
      return from.sqlType() == SqlType.CHAR
          && (to.isBinaryString() ? to.length() == from.length() : to.length() >= from.length());
    }
    return blobBytes(to) == 0
        ? blobBytes(from) == 0 && to.length() >= from.length()
        : blobBytes(to)
            >= (blobBytes(from) == 0
                ? (long) from.length() * MOST_BYTES_PER_CHAR
                : blobBytes(from));
  }

  /** What a TEXT or BLOB type holds; zero for any other type. */
  private static long blobBytes(ColumnType type) {
    return switch (type.sqlType()) {
      case TINYTEXT -> 0xffL;
      case TEXT -> 0xffffL;
      case MEDIUMTEXT -> 0xffffffL;
      case LONGTEXT -> 0xffffffffL;
      default -> 0;
    };
  }
}
