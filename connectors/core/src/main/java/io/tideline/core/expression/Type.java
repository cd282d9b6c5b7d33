package io.tideline.core.expression;

/**
 * What is known of a value before any row is seen.
 *
 * @param scale of an exact number; at most this if {@code inexact}
 * @param inexact whether it comes of a division, and so has more digits than its SQL type shows
 * @param mayBeInteger whether TiDB makes it an integer or a DECIMAL by its operands' widths
 * @param collation of a string
 * @param coercible whether the collation gives way to a column's, as a literal's does
 */
record Type(
    Kind kind,
    int scale,
    boolean inexact,
    boolean mayBeInteger,
    String collation,
    boolean coercible) {
  /** Errors show these names. */
  enum Kind {
    NULL,
    INTEGER,
    UNSIGNED,
    DECIMAL,
    DOUBLE,
    BIT,
    YEAR,
    STRING,
    DATE,
    DATETIME,
    TIME,
    INTERVAL,
    JSON
  }

  static final Type NULL = of(Kind.NULL);
  static final Type INTEGER = of(Kind.INTEGER);
  static final Type UNSIGNED = of(Kind.UNSIGNED);
  static final Type WHOLE = new Type(Kind.DECIMAL, 0, false, true, "", false);
  static final Type DOUBLE = of(Kind.DOUBLE);
  static final Type TEXT = string("utf8mb4_bin", true);

  static Type of(Kind kind) {
    return new Type(kind, 0, false, false, "", false);
  }

  static Type decimal(int scale) {
    return decimal(scale, false);
  }

  static Type decimal(int scale, boolean inexact) {
    return new Type(Kind.DECIMAL, scale, inexact, false, "", false);
  }

  static Type string(String collation, boolean coercible) {
    return new Type(Kind.STRING, 0, false, false, collation, coercible);
  }

  boolean isInteger() {
    return kind == Kind.INTEGER || kind == Kind.UNSIGNED;
  }

  boolean isWhole() {
    return isInteger() || mayBeInteger;
  }

  boolean isExact() {
    return isInteger() || kind == Kind.DECIMAL;
  }

  boolean isNumber() {
    return isExact() || kind == Kind.DOUBLE;
  }

  boolean hasDate() {
    return kind == Kind.DATE || kind == Kind.DATETIME;
  }

  boolean isBinary() {
    return collation.equals("binary");
  }
}
