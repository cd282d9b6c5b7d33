package io.tideline.core.rules;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import io.tideline.codec.catalog.DdlType;
import io.tideline.codec.filter.TableFilter;
import java.io.Serializable;
import java.util.List;

/**
 * One entry of {@code filter.event-filters}.
 *
 * @param events words of {@link EventKinds}
 */
public record EventFilter(
    TableFilter matcher, List<String> events, List<Pattern> statements, List<ValueRule> values)
    implements Serializable {
  public EventFilter(TableFilter matcher, List<String> events, List<Pattern> statements) {
    this(matcher, events, statements, List.of());
  }

  /**
   * @throws IllegalArgumentException if it is not an RE2 expression
   */
  public static Pattern statementPattern(String expression) {
    if (expression.isEmpty()) {
      throw new IllegalArgumentException("an empty expression would match every statement");
    }
    try {
      return Pattern.compile(expression, Pattern.CASE_INSENSITIVE);
    } catch (PatternSyntaxException e) {
      throw new IllegalArgumentException(e.getDescription() + "; use RE2 syntax", e);
    }
  }

  boolean ignoresRows(String database, String table, String kind) {
    return (events.contains(kind) || events.contains(EventKinds.ALL_ROWS))
        && matcher.matches(database, table);
  }

  boolean ignoresDdl(String database, String table, DdlType type, String sql) {
    boolean applies =
        table.isEmpty() ? matcher.matchesDatabase(database) : matcher.matches(database, table);
    return applies
        && (events.stream().anyMatch(word -> EventKinds.covers(word, type))
            || statements.stream().anyMatch(pattern -> pattern.matcher(sql.strip()).find()));
  }
}
