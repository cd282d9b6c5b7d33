package io.tideline.simulator.types;

import static java.util.stream.Collectors.joining;

import io.tideline.simulator.encoding.Datum;
import java.util.List;

/**
 * A column's type. The binary string types are the text types with the collation {@code binary}.
 *
 * @param length TableInfo's Flen
 * @param scale TableInfo's Decimal: the scale, or the fraction digits of a time
 */
public record ColumnType(
    SqlType sqlType,
    long length,
    int scale,
    boolean unsigned,
    String collation,
    List<String> elements) {
  static final String BINARY = "binary";

  public String charset() {
    return collation.replaceFirst("_.*", "");
  }

  public boolean isBinaryString() {
    return sqlType.family == SqlType.Family.STRING && collation.equals(BINARY);
  }

  /** Reads text or a plain Java value, refusing what strict SQL mode would refuse. */
  public Cell cell(Object value) {
    try {
      return switch (sqlType.family) {
        case INTEGER, BIT, YEAR -> Numbers.integer(this, value);
        case FLOATING -> Numbers.floating(this, value);
        case DECIMAL -> Numbers.decimal(this, value);
        case VECTOR -> Numbers.vector(this, value);
        case CALENDAR -> Times.calendar(this, value);
        case TIME -> Times.time(this, value);
        case STRING -> Strings.string(this, value);
        case ENUM -> Strings.enumeration(this, value);
        case SET -> Strings.set(this, value);
        case JSON -> JsonValues.cell(this, value);
      };
    } catch (NumberFormatException e) {
      throw refuse("is not a number");
    }
  }

  /** What NOT NULL without a default falls back on. */
  public Cell zero() {
    return cell(
        switch (sqlType.family) {
          case CALENDAR -> "0000-00-00";
          case TIME -> "00:00:00";
          case STRING, SET -> "";
          case ENUM -> elements.get(0);
          case JSON -> "null";
          case VECTOR -> "[]";
          default -> "0";
        });
  }

  /** The datum that stands for a value in a key, with new collations on. */
  public Datum sortKey(Cell cell) {
    boolean collated = sqlType.family == SqlType.Family.STRING && !isBinaryString();
    return collated ? Strings.sortKey(collation, cell.literal()) : cell.datum();
  }

  /** Whether the sort key loses so much that a key column is stored in the value as well. */
  public boolean needsRestoredData() {
    return sqlType.family == SqlType.Family.STRING
        && !List.of(BINARY, "utf8mb4_0900_bin").contains(collation)
        && (sqlType == SqlType.VARCHAR
            || !List.of("ascii_bin", "latin1_bin", "utf8_bin", "utf8mb4_bin").contains(collation));
  }

  public String sql() {
    String name = sqlType.name();
    if (isBinaryString()) {
      name = name.replace("CHAR", "BINARY").replace("TEXT", "BLOB");
    }
    String size =
        switch (sqlType) {
          case CHAR, VARCHAR, BIT -> "(" + length + ")";
          case DECIMAL -> "(" + length + "," + scale + ")";
          case DATETIME, TIMESTAMP, TIME -> scale > 0 ? "(" + scale + ")" : "";
          case ENUM, SET ->
              elements.stream().map(ColumnType::quote).collect(joining(",", "(", ")"));
          default -> "";
        };
    boolean usual = collation.equals(BINARY) || collation.equals("utf8mb4_bin");
    return name + size + (unsigned ? " UNSIGNED" : "") + (usual ? "" : " COLLATE " + collation);
  }

  static String quote(String text) {
    return "'" + text.replace("\\", "\\\\").replace("'", "''") + "'";
  }

  IllegalArgumentException refuse(String reason) {
    return new IllegalArgumentException("A value for " + sql() + " " + reason);
  }
}
