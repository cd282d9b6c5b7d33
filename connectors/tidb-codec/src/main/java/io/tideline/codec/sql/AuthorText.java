package io.tideline.codec.sql;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import io.tideline.codec.schema.MetaJson;
import io.tideline.codec.schema.Names;
import io.tideline.codec.schema.TableName;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A statement as its author wrote it, under the author's {@code sql_mode} and current database. */
public final class AuthorText {
  /** Functions that need their parenthesis right after the name, unless IGNORE_SPACE is set. */
  private static final Set<String> SPACE_SENSITIVE =
      Set.of(
          ("ADDDATE BIT_AND BIT_OR BIT_XOR CAST COUNT CURDATE CURTIME DATE_ADD DATE_SUB EXTRACT"
                  + " GROUP_CONCAT MAX MID MIN NOW POSITION SESSION_USER STD STDDEV STDDEV_POP"
                  + " STDDEV_SAMP SUBDATE SUBSTR SUBSTRING SUM SYSDATE SYSTEM_USER TRIM VARIANCE"
                  + " VAR_POP VAR_SAMP")
              .split(" "));

  private final String sql;
  private final SqlMode mode;
  private final Statement statement;

  public AuthorText(String sql, SqlMode stated) {
    this.sql = sql;
    mode = hasStringAsName(new Statement(sql, stated)) ? stated.withAnsiQuotes() : stated;
    statement = new Statement(sql, mode);
  }

  /**
   * The statements that TiDB joined when it merged their jobs. The job keeps the mode of only one.
   *
   * @return none if there are not {@code count}, or if any could depend on its mode
   */
  public static List<String> unmerged(String sql, int count) {
    AuthorText anyMode = new AuthorText(sql, SqlMode.EVERY);
    if (anyMode.hasModalExpression() || !anyMode.inDefaultMode().equals(sql)) {
      return List.of();
    }
    Statement joined = anyMode.statement;
    List<String> statements = new ArrayList<>();
    int start = 0;
    for (int first = 0; first < joined.size(); ) {
      int semicolon = joined.find(first, ";");
      int end = semicolon < joined.size() ? joined.at(semicolon).start() : sql.length();
      if (semicolon > first) {
        statements.add(sql.substring(start, end).strip());
      }
      start = end + 1;
      first = semicolon + 1;
    }
    return statements.size() == count ? statements : List.of();
  }

  /** With quotes, backslashes and REAL spelled as the default mode reads them. */
  public String inDefaultMode() {
    return respelled().text();
  }

  /** The same for an alteration, whose modal expressions are taken from the table that it gave. */
  public String inDefaultMode(JsonNode before, JsonNode after) {
    Statement text = respelled();
    Iterator<JsonNode> checks = added("constraint_info", before, after).iterator();
    Iterator<JsonNode> indexed =
        added("cols", before, after).stream().filter(c -> c.path("hidden").asBoolean()).iterator();
    for (int i = 0; i < text.size(); i++) {
      String stored = "";
      if (!text.is(i, "(")) {
        continue;
      } else if (text.is(i - 1, "AS")) {
        stored = ColumnText.named(after, text.columnOf(i)).path("generated_expr_string").asText();
      } else if (text.is(i - 1, "CHECK") && checks.hasNext()) {
        stored = checks.next().path("expr_string").asText();
      } else if (text.at(i).depth() == 1 && text.is(i - 1, "(", ",") && indexed.hasNext()) {
        stored = indexed.next().path("generated_expr_string").asText();
      }
      if (!stored.isEmpty()) {
        int closing = text.closing(i);
        if (IntStream.range(i, closing).anyMatch(this::isModal)) {
          text.replace(i, closing, "(" + stored + ")");
        }
        i = closing;
      }
    }
    return text.text();
  }

  /** Whether an operator or a call would be read otherwise in the default mode. */
  public boolean hasModalExpression() {
    return IntStream.range(0, statement.size()).anyMatch(this::isModal);
  }

  /** What a CREATE TABLE ... LIKE would copy if it ran in {@code database}. */
  public @Nullable TableName copiedTable(String database) {
    int like = statement.skip(statement.afterName(statement.subject()), "(");
    return statement.is(like, "LIKE") ? statement.tableAt(like + 1, database) : null;
  }

  /** The other table of an EXCHANGE PARTITION, if it ran in {@code database}. */
  public TableName exchangedTable(String database) {
    return statement.tableAt(statement.find(statement.subject(), "TABLE") + 1, database);
  }

  /** The text of an EXCHANGE PARTITION, with this as the other table. */
  public String exchangingWith(TableName other) {
    Statement text = respelled();
    int name = text.find(text.subject(), "TABLE") + 1;
    text.replace(name, text.afterName(name) - 1, other.quoted());
    return text.text();
  }

  /**
   * The names of a RENAME TABLE, each old one before its new one, if it ran in {@code database}.
   */
  public List<TableName> renamedTables(String database) {
    List<TableName> names = new ArrayList<>();
    for (int i = statement.subject(); statement.at(i).isName(); i = statement.afterName(i) + 1) {
      names.add(statement.tableAt(i, database));
    }
    return names;
  }

  /** Whether a view's text has this name without a database, so that it may mean a table. */
  public boolean hasBareName(String table) {
    return IntStream.range(statement.afterName(statement.subject()), statement.size())
        .anyMatch(
            i ->
                statement.at(i).isName()
                    && statement.at(i).unquoted().equalsIgnoreCase(table)
                    && !statement.is(i - 1, ".")
                    && !statement.isQualified(i));
  }

  private Statement respelled() {
    Statement text = new Statement(sql, mode);
    for (int i = 0; i < text.size(); i++) {
      Token token = text.at(i);
      if (token.kind() == Token.Kind.QUOTED_NAME && token.text().startsWith("\"")) {
        text.replace(i, i, Names.quoted(token.unquoted()));
      } else if (token.kind() == Token.Kind.STRING && !mode.backslashEscapes()) {
        text.replace(i, i, token.text().replace("\\", "\\\\"));
      } else if (mode.realAsFloat() && token.is("REAL") && !text.is(i - 1, ".")) {
        text.replace(i, i, "FLOAT");
      }
    }
    return text;
  }

  private boolean isModal(int i) {
    Token token = statement.at(i);
    return (mode.pipesAsConcat() && token.is("||"))
        || (mode.highNotPrecedence()
            && token.is("NOT")
            && !statement.is(i + 1, "NULL", "EXISTS", "ENFORCED", "IN", "LIKE", "BETWEEN"))
        || (mode.ignoreSpace()
            && statement.is(i + 1, "(")
            && statement.at(i + 1).start() > token.end()
            && SPACE_SENSITIVE.contains(token.text().toUpperCase(Locale.ROOT)));
  }

  /** TiDB 7.5's jobs state no mode. A string where only a name can stand shows ANSI_QUOTES. */
  private static boolean hasStringAsName(Statement text) {
    String[] aheadOfNames =
        "TABLE VIEW DATABASE SCHEMA EXISTS ADD DROP MODIFY CHANGE COLUMN INDEX KEY".split(" ");
    return IntStream.range(1, text.size())
        .anyMatch(i -> text.at(i).text().startsWith("\"") && text.is(i - 1, aheadOfNames));
  }

  private static List<JsonNode> added(String field, JsonNode before, JsonNode after) {
    Set<Long> old =
        CreateText.each(before.path(field))
            .filter(MetaJson::isPublic)
            .map(element -> element.path("id").asLong())
            .collect(toSet());
    return CreateText.each(after.path(field))
        .filter(MetaJson::isPublic)
        .filter(element -> !old.contains(element.path("id").asLong()))
        .toList();
  }
}
