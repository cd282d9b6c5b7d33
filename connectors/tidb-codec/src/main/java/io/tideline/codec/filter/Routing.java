package io.tideline.codec.filter;

import io.tideline.codec.schema.Names;
import io.tideline.codec.schema.TableName;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The names that tables get downstream, by {@code target-schema} and {@code target-table}. */
public record Routing(List<Rule> rules) implements Serializable {
  public static final Routing NONE = new Routing(List.of());
  public static final String SCHEMA = "{schema}";
  public static final String TABLE = "{table}";

  private static final Pattern PLACEHOLDER = Pattern.compile("\\{(schema|table)}");
  private static final int MOST_CHARACTERS = 64;

  /** Each target is text in which the placeholders stand for a table's own names. */
  public record Rule(TableFilter matcher, String database, String table) implements Serializable {}

  /**
   * Returns the text.
   *
   * @throws IllegalArgumentException if it could not give a name
   */
  public static String checkedTarget(String text) {
    String fixed = PLACEHOLDER.matcher(text).replaceAll("");
    if (fixed.contains("{") || fixed.contains("}")) {
      throw new IllegalArgumentException("braces may stand only in {schema} and {table}");
    }
    if (fixed.codePointCount(0, fixed.length()) > MOST_CHARACTERS
        || fixed.chars().anyMatch(Character::isISOControl)) {
      throw new IllegalArgumentException(
          "a name has at most " + MOST_CHARACTERS + " characters, and no control character");
    }
    return text;
  }

  public boolean isEmpty() {
    return rules.isEmpty();
  }

  /** The first rule that matches decides. */
  public TableName targetOf(TableName source) {
    for (Rule rule : rules) {
      if (rule.matcher.matches(source.database(), source.table())) {
        return new TableName(filled(rule.database, source), filled(rule.table, source));
      }
    }
    return source;
  }

  /** Whether tables may be routed out of a database, or into one of that name. */
  public boolean concerns(String database) {
    return rules.stream()
        .anyMatch(
            rule -> rule.matcher.matchesDatabase(database) || mayGive(rule.database, database));
  }

  /** Where a database's tables may go, as far as that does not depend on their names. */
  public List<String> targetsOf(String database) {
    // No table has the empty name, so only a rule for all of a database's tables matches it.
    TableName any = new TableName(database, "");
    Map<String, String> targets = new LinkedHashMap<>();
    for (Rule rule : rules) {
      if (rule.matcher.matchesDatabase(database) && !rule.database.contains(TABLE)) {
        String target = filled(rule.database, any);
        targets.putIfAbsent(Names.lowerCase(target), target);
      }
      if (rule.matcher.matches(database, "")) {
        return List.copyOf(targets.values());
      }
    }
    targets.putIfAbsent(Names.lowerCase(database), database);
    return List.copyOf(targets.values());
  }

  private static boolean mayGive(String target, String database) {
    String pattern =
        Stream.of(PLACEHOLDER.split(Names.lowerCase(target), -1))
            .map(Pattern::quote)
            .collect(Collectors.joining(".+"));
    return !target.equals(SCHEMA)
        && Pattern.compile(pattern, Pattern.DOTALL).matcher(Names.lowerCase(database)).matches();
  }

  private static String filled(String target, TableName source) {
    return PLACEHOLDER
        .matcher(target)
        .replaceAll(
            found ->
                Matcher.quoteReplacement(
                    found.group().equals(SCHEMA) ? source.database() : source.table()));
  }
}
