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
    return "`" + database.replace("`", "``") + "`.`" + table.replace("`", "``") + "`";
  }

  /** The name that identifies a table in a feed: {@code `shop`.`orders`}. */
  public static String key(String database, String table) {
    return lowerCase(quoted(database, table));
  }
}
