package io.tideline.codec.catalog;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Takes apart the statements that TiDB joined with semicolons when it merged their jobs. */
final class SqlStatements {
  private SqlStatements() {}

  /** Returns {@code count} texts; each is the whole text if it does not split into that many. */
  static List<String> split(String sql, int count) {
    // Each statement had its own SQL mode, and TiDB also joins after a trailing line comment.
    for (boolean semicolonEndsComment : new boolean[] {false, true}) {
      for (boolean backslashEscapes : new boolean[] {true, false}) {
        List<String> statements = split(sql, backslashEscapes, semicolonEndsComment);
        if (statements.size() == count) {
          return statements;
        }
      }
    }
    return Collections.nCopies(count, sql);
  }

  private static List<String> split(
      String sql, boolean backslashEscapes, boolean semicolonEndsComment) {
    List<String> statements = new ArrayList<>();
    int start = 0;
    boolean hasCode = false;
    int at = 0;
    while (at <= sql.length()) {
      char c = at < sql.length() ? sql.charAt(at) : ';';
      if (c == ';') {
        if (hasCode) {
          statements.add(sql.substring(start, at).strip());
        }
        hasCode = false;
        start = ++at;
      } else if (sql.startsWith("/*", at)) {
        int close = sql.indexOf("*/", at + 2);
        at = close < 0 ? sql.length() : close + 2;
      } else if (startsLineComment(sql, at)) {
        at = endOfLine(sql, at, semicolonEndsComment);
      } else {
        hasCode |= !Character.isWhitespace(c);
        boolean quote = c == '\'' || c == '"' || c == '`';
        at = quote ? endOfQuoted(sql, at, backslashEscapes && c != '`') : at + 1;
      }
    }
    return statements;
  }

  private static boolean startsLineComment(String sql, int at) {
    return sql.charAt(at) == '#'
        || (sql.startsWith("--", at) && at + 2 < sql.length() && sql.charAt(at + 2) <= ' ');
  }

  private static int endOfLine(String sql, int start, boolean orSemicolon) {
    int at = start;
    while (at < sql.length() && sql.charAt(at) != '\n' && !(orSemicolon && sql.charAt(at) == ';')) {
      at++;
    }
    return at;
  }

  private static int endOfQuoted(String sql, int opening, boolean backslashEscapes) {
    int at = opening + 1;
    while (at < sql.length() && sql.charAt(at) != sql.charAt(opening)) {
      at += backslashEscapes && sql.charAt(at) == '\\' ? 2 : 1;
    }
    return Math.min(at + 1, sql.length());
  }
}
