package io.tideline.simulator.types;

import java.util.List;

/** A column of each type, for static import. */
public final class Columns {
  /** SQL NULL, for places that take no null, such as {@code Map.of}. */
  public static final Object NULL = new Object();

  private static final String UTF8 = "utf8mb4_bin";

  private Columns() {}

  public static Column tinyint(String name) {
    return plain(name, SqlType.TINYINT, 4, 0);
  }

  public static Column smallint(String name) {
    return plain(name, SqlType.SMALLINT, 6, 0);
  }

  public static Column mediumint(String name) {
    return plain(name, SqlType.MEDIUMINT, 9, 0);
  }

  public static Column integer(String name) {
    return plain(name, SqlType.INT, 11, 0);
  }

  public static Column bigint(String name) {
    return plain(name, SqlType.BIGINT, 20, 0);
  }

  public static Column float32(String name) {
    return plain(name, SqlType.FLOAT, 12, -1);
  }

  public static Column float64(String name) {
    return plain(name, SqlType.DOUBLE, 22, -1);
  }

  public static Column decimal(String name, int precision, int scale) {
    return plain(name, SqlType.DECIMAL, precision, scale);
  }

  public static Column date(String name) {
    return plain(name, SqlType.DATE, 10, 0);
  }

  public static Column datetime(String name, int fractionDigits) {
    return timed(name, SqlType.DATETIME, 19, fractionDigits);
  }

  /** Its values are given, and recorded, in UTC. */
  public static Column timestamp(String name, int fractionDigits) {
    return timed(name, SqlType.TIMESTAMP, 19, fractionDigits);
  }

  public static Column time(String name, int fractionDigits) {
    return timed(name, SqlType.TIME, 10, fractionDigits);
  }

  public static Column year(String name) {
    return plain(name, SqlType.YEAR, 4, 0);
  }

  public static Column bit(String name, int bits) {
    return plain(name, SqlType.BIT, bits, 0);
  }

  public static Column enumOf(String name, String... elements) {
    return column(name, SqlType.ENUM, -1, 0, UTF8, elements);
  }

  public static Column setOf(String name, String... elements) {
    return column(name, SqlType.SET, -1, 0, UTF8, elements);
  }

  public static Column character(String name, int length) {
    return column(name, SqlType.CHAR, length, 0, UTF8);
  }

  public static Column varchar(String name, int length) {
    return column(name, SqlType.VARCHAR, length, 0, UTF8);
  }

  public static Column tinytext(String name) {
    return column(name, SqlType.TINYTEXT, 0xff, 0, UTF8);
  }

  public static Column text(String name) {
    return column(name, SqlType.TEXT, 0xffff, 0, UTF8);
  }

  public static Column mediumtext(String name) {
    return column(name, SqlType.MEDIUMTEXT, 0xffffff, 0, UTF8);
  }

  public static Column longtext(String name) {
    return column(name, SqlType.LONGTEXT, 0xffffffffL, 0, UTF8);
  }

  public static Column binary(String name, int length) {
    return plain(name, SqlType.CHAR, length, 0);
  }

  public static Column varbinary(String name, int length) {
    return plain(name, SqlType.VARCHAR, length, 0);
  }

  public static Column tinyblob(String name) {
    return tinytext(name).collate(ColumnType.BINARY);
  }

  public static Column blob(String name) {
    return text(name).collate(ColumnType.BINARY);
  }

  public static Column mediumblob(String name) {
    return mediumtext(name).collate(ColumnType.BINARY);
  }

  public static Column longblob(String name) {
    return longtext(name).collate(ColumnType.BINARY);
  }

  public static Column json(String name) {
    return plain(name, SqlType.JSON, 0xffffffffL, 0);
  }

  public static Column vector(String name) {
    return plain(name, SqlType.VECTOR, -1, 0);
  }

  /** Nullable columns of every type, each named after it, for property tests. */
  public static List<Column> ofEveryType() {
    return List.of(
        tinyint("c_tinyint"),
        tinyint("c_tinyint_u").unsigned(),
        smallint("c_smallint"),
        smallint("c_smallint_u").unsigned(),
        mediumint("c_mediumint"),
        mediumint("c_mediumint_u").unsigned(),
        integer("c_int"),
        integer("c_int_u").unsigned(),
        bigint("c_bigint"),
        bigint("c_bigint_u").unsigned(),
        float32("c_float"),
        float64("c_double"),
        decimal("c_decimal", 10, 2),
        decimal("c_decimal_wide", 65, 30),
        date("c_date"),
        datetime("c_datetime", 6),
        timestamp("c_timestamp", 3),
        time("c_time", 2),
        year("c_year"),
        bit("c_bit", 10),
        bit("c_bit_wide", 64),
        enumOf("c_enum", "a", "b", "c"),
        setOf("c_set", "x", "y", "z"),
        character("c_char", 8),
        varchar("c_varchar", 300),
        varchar("c_gbk", 20).collate("gbk_bin"),
        tinytext("c_tinytext").collate("ascii_bin"),
        text("c_text"),
        mediumtext("c_mediumtext"),
        longtext("c_longtext"),
        binary("c_binary", 4),
        varbinary("c_varbinary", 20),
        tinyblob("c_tinyblob"),
        blob("c_blob"),
        mediumblob("c_mediumblob"),
        longblob("c_longblob"),
        json("c_json"),
        vector("c_vector"));
  }

  private static Column timed(String name, SqlType type, int width, int digits) {
    return plain(name, type, digits == 0 ? width : width + 1 + digits, digits);
  }

  private static Column plain(String name, SqlType type, long length, int scale) {
    return column(name, type, length, scale, ColumnType.BINARY);
  }

  private static Column column(
      String name, SqlType type, long length, int scale, String collation, String... elements) {
    var columnType = new ColumnType(type, length, scale, false, collation, List.of(elements));
    return new Column(name, columnType, true, false, null, "", true);
  }
}
