package io.tideline.codec.sql;

import io.tideline.codec.schema.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A statement that TiDB has accepted, as tokens, some of which can be replaced. All else stays as
 * it was written, comments included. Positions are those of tokens; any past either end holds
 * nothing.
 */
public final class Statement {
  private static final Token NOTHING = new Token(Token.Kind.SYMBOL, "", 0, 0);

  private record Edit(int end, String text) {}

  /** The value of a DEFAULT, from its first token to its last. */
  record Default(String column, int first, int last) {}

  private final String sql;
  private final List<Token> tokens;
  private final NavigableMap<Integer, Edit> edits = new TreeMap<>();

  public Statement(String sql) {
    this(sql, SqlMode.DEFAULT);
  }

  Statement(String sql, SqlMode mode) {
    this.sql = sql;
    tokens = Token.split(sql, mode);
  }

  public int size() {
    return tokens.size();
  }

  public Token at(int position) {
    return position >= 0 && position < tokens.size() ? tokens.get(position) : NOTHING;
  }

  public boolean is(int position, String... anyOf) {
    for (String word : anyOf) {
      if (at(position).is(word)) {
        return true;
      }
    }
    return false;
  }

  /** The position after any run of these words. */
  public int skip(int position, String... anyOf) {
    int next = position;
    while (is(next, anyOf)) {
      next++;
    }
    return next;
  }

  /** The first of these words from a position on, outside parentheses; else {@link #size}. */
  public int find(int position, String... anyOf) {
    int next = position;
    while (next < size() && (at(next).depth() > 0 || !is(next, anyOf) || is(next - 1, "."))) {
      next++;
    }
    return next;
  }

  /** The parenthesis that closes the one here. */
  public int closing(int opening) {
    int next = opening + 1;
    while (at(next).depth() > at(opening).depth()) {
      next++;
    }
    return Math.min(next, size() - 1);
  }

  /** Where the name of the table or view that the statement is about begins. */
  public int subject() {
    return skip(find(0, "TABLE", "TABLES", "VIEW") + 1, "IF", "NOT", "EXISTS");
  }

  public boolean isQualified(int name) {
    return is(name + 1, ".");
  }

  public int afterName(int name) {
    return name + (isQualified(name) ? 3 : 1);
  }

  /** The table that a name means to a session in {@code database}. */
  public TableName tableAt(int name, String database) {
    return new TableName(
        isQualified(name) ? at(name).unquoted() : database, at(afterName(name) - 1).unquoted());
  }

  /** The column whose definition or alteration has the token here outside its own parentheses. */
  @Nullable String columnOf(int position) {
    int depth = at(position).depth();
    int clauses = afterName(subject());
    int start = position;
    while (start > clauses
        && at(start - 1).depth() >= depth
        && !(at(start - 1).depth() == depth && is(start - 1, ","))) {
      start--;
    }
    int name = start;
    if (depth == 0) {
      if (!is(start, "ADD", "MODIFY", "CHANGE", "ALTER")) {
        return null;
      }
      name = skip(start + 1, "COLUMN", "IF", "NOT", "EXISTS");
      name = is(start, "CHANGE") ? afterName(name) : name;
    }
    return at(afterName(name) - 1).unquoted();
  }

  /** Whether the token here is in an ADD clause of an ALTER TABLE. */
  boolean isAdded(int position) {
    int clause = afterName(subject());
    while (find(clause, ",") < position) {
      clause = find(clause, ",") + 1;
    }
    return is(clause, "ADD");
  }

  List<Default> defaults() {
    List<Default> defaults = new ArrayList<>();
    for (int i = 0; i < size(); i++) {
      boolean hasValue = at(i + 1).kind() != Token.Kind.SYMBOL || is(i + 1, "(");
      String column = is(i, "DEFAULT") && hasValue ? columnOf(i) : null;
      if (column != null) {
        defaults.add(new Default(column, i + 1, endOfValue(i + 1)));
      }
    }
    return defaults;
  }

  /** The tokens from one position to another, without comments and without replacements. */
  public String slice(int first, int last) {
    StringBuilder text = new StringBuilder();
    for (int i = first; i <= last; i++) {
      text.append(i > first && at(i).start() > at(i - 1).end() ? " " : "").append(at(i).text());
    }
    return text.toString();
  }

  void replace(int first, int last, String text) {
    edits.put(at(first).start(), new Edit(at(last).end(), text));
  }

  /** With the replacements made. One inside another gives way to it. */
  String text() {
    StringBuilder text = new StringBuilder();
    int copied = 0;
    for (var edit : edits.entrySet()) {
      if (edit.getKey() >= copied) {
        text.append(sql, copied, edit.getKey()).append(edit.getValue().text());
        copied = edit.getValue().end();
      }
    }
    return text.append(sql, copied, sql.length()).toString();
  }

  /** Of a call, an expression in parentheses, a number with its fraction, or strings in a row. */
  private int endOfValue(int first) {
    if (is(first, "(")) {
      return closing(first);
    }
    if (is(first + 1, "(")) {
      return closing(first + 1);
    }
    int last = afterName(first) - 1;
    while (at(last + 1).kind() == Token.Kind.STRING) {
      last++;
    }
    return last;
  }
}
