package io.tideline.codec.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One word, quoted name, string or symbol of a statement.
 *
 * @param text as written, with its quotes
 * @param depth how many parentheses enclose it; a parenthesis does not enclose itself
 */
public record Token(Kind kind, String text, int start, int depth) {
  public enum Kind {
    WORD,
    QUOTED_NAME,
    STRING,
    SYMBOL
  }

  /** TiDB runs the inside of these comments, so only their marks are passed over. */
  private static final Pattern CODE_COMMENT = Pattern.compile("/\\*(!(\\d{5})?|T!(\\[[\\w,]*])?)");

  static List<Token> split(String sql, SqlMode mode) {
    List<Token> tokens = new ArrayList<>();
    Matcher codeComment = CODE_COMMENT.matcher(sql);
    boolean inCodeComment = false;
    int depth = 0;
    int at = 0;
    while (at < sql.length()) {
      char c = sql.charAt(at);
      if (c <= ' ') {
        at++;
      } else if (c == '/' && codeComment.region(at, sql.length()).lookingAt()) {
        inCodeComment = true;
        at = codeComment.end();
      } else if (inCodeComment && sql.startsWith("*/", at)) {
        inCodeComment = false;
        at += 2;
      } else if (sql.startsWith("/*", at)) {
        at = past("*/", sql, at + 2);
      } else if (startsLineComment(sql, at)) {
        at = past("\n", sql, at);
      } else {
        depth -= c == ')' ? 1 : 0;
        Token token = read(sql, at, depth, mode);
        tokens.add(token);
        depth += c == '(' ? 1 : 0;
        at = token.end();
      }
    }
    return tokens;
  }

  int end() {
    return start + text.length();
  }

  /** Whether it is this keyword or symbol. */
  boolean is(String word) {
    return text.equalsIgnoreCase(word);
  }

  boolean isName() {
    return kind == Kind.WORD || kind == Kind.QUOTED_NAME;
  }

  /** Without its quotes. Backslash escapes stay as they are. */
  public String unquoted() {
    if (kind == Kind.WORD || text.length() < 2) {
      return text;
    }
    String quote = text.substring(0, 1);
    return text.substring(1, text.length() - 1).replace(quote + quote, quote);
  }

  private static Token read(String sql, int start, int depth, SqlMode mode) {
    char first = sql.charAt(start);
    int end = start + 1;
    Kind kind = Kind.SYMBOL;
    if (first == '`' || (first == '"' && mode.ansiQuotes())) {
      kind = Kind.QUOTED_NAME;
      end = endOfQuoted(sql, start, false);
    } else if (first == '\'' || first == '"') {
      kind = Kind.STRING;
      end = endOfQuoted(sql, start, mode.backslashEscapes());
    } else if (isWordPart(first)) {
      kind = Kind.WORD;
      while (end < sql.length() && isWordPart(sql.charAt(end))) {
        end++;
      }
    } else if (sql.startsWith("||", start)) {
      end++;
    }
    return new Token(kind, sql.substring(start, end), start, depth);
  }

  private static boolean isWordPart(char c) {
    return Character.isLetterOrDigit(c) || c == '_' || c == '$' || c >= 0x80;
  }

  private static int endOfQuoted(String sql, int opening, boolean backslashEscapes) {
    char quote = sql.charAt(opening);
    int at = opening + 1;
    while (at < sql.length()) {
      char c = sql.charAt(at++);
      if (c == quote && (at == sql.length() || sql.charAt(at) != quote)) {
        return at;
      }
      if (c == quote || (backslashEscapes && c == '\\')) {
        at++;
      }
    }
    return sql.length();
  }

  private static boolean startsLineComment(String sql, int at) {
    return sql.charAt(at) == '#'
        || (sql.startsWith("--", at) && (at + 2 == sql.length() || sql.charAt(at + 2) <= ' '));
  }

  private static int past(String mark, String sql, int from) {
    int found = sql.indexOf(mark, from);
    return found < 0 ? sql.length() : found + mark.length();
  }
}
