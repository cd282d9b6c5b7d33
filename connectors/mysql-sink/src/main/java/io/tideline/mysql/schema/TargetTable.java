package io.tideline.mysql.schema;

import io.tideline.codec.schema.Names;
import io.tideline.codec.schema.TableName;
import io.tideline.mysql.jdbc.Errors;
import io.tideline.mysql.jdbc.Session;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A table as the target has it. Names of columns and indexes are in lower case.
 *
 * @param text what SHOW CREATE TABLE gives
 */
public record TargetTable(Map<String, Column> columns, Map<String, Index> indexes, String text) {
  private static final int NO_SUCH_DATABASE = 1049;

  /**
   * @param type such as {@code decimal(10,2) unsigned}
   * @param needsValue whether an insert must name it
   */
  public record Column(
      String type,
      @Nullable String collation,
      boolean generated,
      boolean needsValue,
      boolean autoIncrement) {
    String kind() {
      return type.replaceFirst("(?s)\\W.*", "");
    }

    /** The first or the second number in its parentheses; -1 if there is none. */
    int size(int which) {
      Matcher sizes = Pattern.compile("\\((\\d+)(?:,(\\d+))?\\)").matcher(type);
      return sizes.find() && sizes.group(which) != null ? Integer.parseInt(sizes.group(which)) : -1;
    }
  }

  /**
   * @param columns an expression stands as an empty name
   * @param prefixes the indexed length of each column that is not indexed whole
   */
  public record Index(boolean unique, Set<String> columns, Map<String, Integer> prefixes) {}

  /** Null if there is none. SHOW finds a name by the server's own rules for case. */
  public static @Nullable TargetTable read(Session session, TableName name) throws SQLException {
    String text = textOf(session, name);
    if (text == null) {
      return null;
    }
    Map<String, Column> columns = new LinkedHashMap<>();
    session.forEach(
        "SHOW FULL COLUMNS FROM " + name.quoted(),
        row -> {
          String extra = row.getString("Extra").toLowerCase(Locale.ROOT);
          boolean generated = extra.matches(".*(virtual|stored) generated.*");
          columns.put(
              Names.lowerCase(row.getString("Field")),
              new Column(
                  row.getString("Type"),
                  row.getString("Collation"),
                  generated,
                  row.getString("Null").equals("NO")
                      && row.getString("Default") == null
                      && !generated
                      && !extra.contains("auto_increment"),
                  extra.contains("auto_increment")));
        });
    Map<String, Index> indexes = new LinkedHashMap<>();
    session.forEach(
        "SHOW INDEX FROM " + name.quoted(),
        row -> {
          boolean unique = row.getString("Non_unique").equals("0");
          Index index =
              indexes.computeIfAbsent(
                  Names.lowerCase(row.getString("Key_name")),
                  unused -> new Index(unique, new TreeSet<>(), new TreeMap<>()));
          String column =
              Names.lowerCase(Objects.requireNonNullElse(row.getString("Column_name"), ""));
          // TiDB names an expression "NULL".
          index.columns.add(columns.containsKey(column) ? column : "");
          if (row.getInt("Sub_part") > 0) {
            index.prefixes.put(column, row.getInt("Sub_part"));
          }
        });
    return new TargetTable(columns, indexes, text);
  }

  /** Null if there is no such table or view. */
  public static @Nullable String textOf(Session session, TableName name) throws SQLException {
    try {
      return session.query("SHOW CREATE TABLE " + name.quoted(), row -> row.getString(2)).get(0);
    } catch (SQLException e) {
      if (e.getErrorCode() != Errors.NO_SUCH_TABLE && e.getErrorCode() != NO_SUCH_DATABASE) {
        throw e;
      }
      return null;
    }
  }

  public static boolean hasRows(Session session, TableName name) throws SQLException {
    return session.number("SELECT 1 FROM " + name.quoted() + " LIMIT 1") == 1;
  }

  boolean isGenerated(String name) {
    Column column = columns.get(Names.lowerCase(name));
    return column != null && column.generated();
  }

  boolean isPartitioned() {
    return Pattern.compile("(?m)^(/\\*!\\d+)? ?PARTITION BY ").matcher(text).find();
  }

  boolean hasColumn(String name) {
    return columns.containsKey(Names.lowerCase(name));
  }

  public boolean hasIndex(String name) {
    return indexes.containsKey(Names.lowerCase(name));
  }

  /** The target's name for one of TiDB's foreign keys or checks; null if it has none. */
  @Nullable String constraint(String name) {
    String regex = Pattern.quote(name.replace("`", "``")) + "(?:_t\\d+)?";
    Matcher found = Pattern.compile("(?im)^\\s*CONSTRAINT `(" + regex + ")`").matcher(text);
    return found.find() ? found.group(1).replace("``", "`") : null;
  }

  /** The same for a name such as {@code t_chk_1}, which MySQL changes when it renames the table. */
  @Nullable String renamedConstraint(String name, String table) {
    Matcher numbered = Pattern.compile("_(chk|ibfk)_\\d+$").matcher(name);
    return numbered.find() ? constraint(table + numbered.group()) : null;
  }
}
