package io.tideline.kafka.route;

import io.tideline.codec.schema.Names;

/** A topic name in which {@code {schema}} and {@code {table}} stand for a table's names. */
record TopicPattern(String text) {
  static boolean isValid(String text) {
    return !text.isEmpty() && text.matches("[\\w.-]*(\\{schema})?[\\w.-]*(\\{table})?[\\w.-]*");
  }

  boolean hasPlaceholder() {
    return text.contains("{");
  }

  TopicRoute routeFor(String database, String table) {
    return new TopicRoute(nameFor(database, table), ownerOf(database, table));
  }

  private String ownerOf(String database, String table) {
    if (text.contains("{table}")) {
      return Names.key(text.contains("{schema}") ? database : "*", table);
    }
    return text.contains("{schema}") ? Names.databaseKey(database) : "";
  }

  private String nameFor(String database, String table) {
    String name = text.replace("{schema}", safe(database)).replace("{table}", safe(table));
    return name.matches("\\.\\.?")
        ? name.replace('.', '_')
        : name.substring(0, Math.min(name.length(), TopicRoute.MAX_LENGTH));
  }

  private static String safe(String name) {
    return name.replaceAll("[^\\w.-]", "_");
  }
}
