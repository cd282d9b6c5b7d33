package io.tideline.core.expression;

import java.math.BigDecimal;

/** The values and types of literals. */
final class Literals {
  private static final int MOST_DIGITS = 65;

  private Literals() {}

  static Term keyword(String word) {
    return word.equals("NULL")
        ? Term.literal(Type.NULL, null)
        : new Term(Type.INTEGER, Term.Source.TRUTH_LITERAL, row -> Logic.of(word.equals("TRUE")));
  }

  static Term number(String text) {
    if (text.contains("e") || text.contains("E")) {
      double value = Double.parseDouble(text);
      if (Double.isInfinite(value)) {
        throw new IllegalArgumentException("the number " + text + " is out of range");
      }
      return Term.literal(Type.DOUBLE, value);
    }
    BigDecimal value = new BigDecimal(text);
    if (value.precision() > MOST_DIGITS || value.scale() > Numbers.MOST_SCALE) {
      throw new IllegalArgumentException("the number " + text + " has too many digits");
    }
    return text.contains(".") ? Term.literal(Type.decimal(value.scale()), value) : whole(value);
  }

  /** In the narrowest of BIGINT, BIGINT UNSIGNED and DECIMAL. */
  static Term whole(BigDecimal value) {
    Type type =
        Numbers.fits(value, Type.INTEGER)
            ? Type.INTEGER
            : Numbers.fits(value, Type.UNSIGNED) ? Type.UNSIGNED : Type.decimal(0);
    return Term.literal(type, value);
  }

  /**
   * @param quoted as written
   */
  static Term string(String quoted) {
    char quote = quoted.charAt(0);
    StringBuilder text = new StringBuilder();
    int at = 1;
    while (at < quoted.length() - 1) {
      char c = quoted.charAt(at++);
      if (c == '\\') {
        text.append(unescaped(quoted.charAt(at++)));
      } else {
        text.append(c);
        at += c == quote ? 1 : 0;
      }
    }
    if (at != quoted.length() - 1 || quoted.charAt(at) != quote) {
      throw new IllegalArgumentException("a string is not closed");
    }
    return Term.literal(Type.TEXT, Utf8.encode(text.toString()));
  }

  private static String unescaped(char c) {
    return switch (c) {
      case '0' -> "\0";
      case 'b' -> "\b";
      case 'n' -> "\n";
      case 'r' -> "\r";
      case 't' -> "\t";
      case 'Z' -> "\032";
      // These two keep their backslash for LIKE.
      case '%', '_' -> "\\" + c;
      default -> String.valueOf(c);
    };
  }
}
