package io.tideline.simulator.types;

/** MySQL's types, with the codes that TableInfo uses. */
public enum SqlType {
  TINYINT(1, Family.INTEGER, 1),
  SMALLINT(2, Family.INTEGER, 2),
  MEDIUMINT(9, Family.INTEGER, 3),
  INT(3, Family.INTEGER, 4),
  BIGINT(8, Family.INTEGER, 8),
  FLOAT(4, Family.FLOATING, 4),
  DOUBLE(5, Family.FLOATING, 8),
  DECIMAL(246, Family.DECIMAL, 0),
  DATE(10, Family.CALENDAR, 0),
  DATETIME(12, Family.CALENDAR, 0),
  TIMESTAMP(7, Family.CALENDAR, 0),
  TIME(11, Family.TIME, 0),
  YEAR(13, Family.YEAR, 0),
  BIT(16, Family.BIT, 0),
  ENUM(247, Family.ENUM, 0),
  SET(248, Family.SET, 0),
  CHAR(254, Family.STRING, 0),
  VARCHAR(15, Family.STRING, 0),
  TINYTEXT(249, Family.STRING, 0),
  TEXT(252, Family.STRING, 0),
  MEDIUMTEXT(250, Family.STRING, 0),
  LONGTEXT(251, Family.STRING, 0),
  JSON(245, Family.JSON, 0),
  VECTOR(225, Family.VECTOR, 0);

  /** Types whose values are read and stored alike. */
  public enum Family {
    INTEGER,
    FLOATING,
    DECIMAL,
    CALENDAR,
    TIME,
    YEAR,
    BIT,
    ENUM,
    SET,
    STRING,
    JSON,
    VECTOR
  }

  public final int code;
  public final Family family;
  final int bits;

  SqlType(int code, Family family, int bytes) {
    this.code = code;
    this.family = family;
    this.bits = bytes * 8;
  }
}
