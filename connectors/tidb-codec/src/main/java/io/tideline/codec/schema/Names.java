package io.tideline.codec.schema;

/** Database and table names as TiDB compares and quotes them. */
public final class Names {
  private Names() {}

  /** Lower-cases code point by code point, as TiDB does; String.toLowerCase looks at context. */
  public static String lowerCase(String name) {
    StringBuilder lower = new StringBuilder(name.length());
    name.codePoints().map(Character::toLowerCase).forEach(lower::appendCodePoint);
    return lower.toString();
  }

  /** The name as SQL writes it: {@code `Shop`.`Orders`}. */
  public static String quoted(String database, String table) {
    return quoted(database) + "." + quoted(table);
  }

  /** The name that identifies a table in a feed: {@code `shop`.`orders`}. */
  public static String key(String database, String table) {
    return lowerCase(quoted(database, table));
  }

  /** The name under which a database's own DDL travels: {@code `shop`}. */
  public static String databaseKey(String database) {
    return lowerCase(quoted(database));
  }

  /** The {@link #databaseKey} within a table's key, or a database's own. */
  public static String databaseKeyOf(String key) {
    int end = key.indexOf('`', 1);
    while (key.startsWith("``", end)) {
      end = key.indexOf('`', end + 2);
    }
    return key.substring(0, end + 1);
  }

  public static String quoted(String name) {
    return "`" + name.replace("`", "``") + "`";
  }

  /** The name under which one key range of a cut table travels. No table has such a name. */
  public static String range(String key, String label) {
    return key + " range " + label;
  }

  public static boolean isRange(String name) {
    return name.length() > tableOf(name).length();
  }

  /** The key of a range's table. Any other name stays as it is. */
  public static String tableOf(String name) {
    int end = name.lastIndexOf('`') + 1;
    return end == 0 ? name : name.substring(0, end);
  }
}
