package io.tideline.codec.filter;

import com.google.re2j.Pattern;
import io.tideline.codec.schema.Names;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** TiCDC's {@code filter.rules}: the last rule that matches a table decides. */
public final class TableFilter implements Serializable {
  private static final long serialVersionUID = 1L;

  private static final Set<String> ALWAYS_EXCLUDED =
      Set.of(
          "mysql",
          "sys",
          "information_schema",
          "performance_schema",
          "metrics_schema",
          "inspection_schema",
          "workload_schema",
          "dm_heartbeat",
          "tidb_cdc",
          "tideline_cdc",
          "lightning_task_info");

  record Rule(boolean includes, Pattern database, Pattern table) implements Serializable {}

  private final List<Rule> rules;

  private final List<String> written;
  private final boolean caseSensitive;

  private TableFilter(List<Rule> rules, List<String> written, boolean caseSensitive) {
    this.rules = rules;
    this.written = written;
    this.caseSensitive = caseSensitive;
  }

  /**
   * Parses rules; none at all means every table.
   *
   * @throws IllegalArgumentException naming the bad rule and how to fix it
   */
  public static TableFilter parse(List<String> rules, boolean caseSensitive) {
    List<Rule> parsed = new ArrayList<>();
    for (String rule : rules.isEmpty() ? List.of("*.*") : rules) {
      String text = rule.strip();
      if (!text.isEmpty() && !text.startsWith("#")) {
        parsed.add(new RuleParser(text, caseSensitive).parse());
      }
    }
    return new TableFilter(List.copyOf(parsed), List.copyOf(rules), caseSensitive);
  }

  /** The rules as they were given. */
  public List<String> written() {
    return written;
  }

  TableFilter with(List<String> other) {
    return other.equals(written) ? this : parse(other, caseSensitive);
  }

  /** Whether it is one of TiDB's own, or one that replication tools keep their progress in. */
  public static boolean isSystemDatabase(String database) {
    return ALWAYS_EXCLUDED.contains(Names.lowerCase(database));
  }

  public boolean matches(String database, String table) {
    return decide(database, rule -> rule.table().matcher(table).find());
  }

  /** Whether a database's own DDL is sent. An exclusion counts only if it is of every table. */
  public boolean matchesDatabase(String database) {
    return decide(
        database, rule -> rule.includes() || rule.table().pattern().equals(RuleParser.ANY_NAME));
  }

  private boolean decide(String database, Predicate<Rule> applies) {
    if (isSystemDatabase(database)) {
      return false;
    }
    for (int i = rules.size() - 1; i >= 0; i--) {
      Rule rule = rules.get(i);
      if (rule.database().matcher(database).find() && applies.test(rule)) {
        return rule.includes();
      }
    }
    return false;
  }
}
