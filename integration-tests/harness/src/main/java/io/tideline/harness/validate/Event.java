package io.tideline.harness.validate;

import io.tideline.ledger.CommittedChange;
import io.tideline.ledger.CommittedDdl;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A row change or DDL, reduced to what the ledger and a message must agree on.
 *
 * @param content the SQL, or the images as lists, so that column order counts
 */
record Event(Heading heading, List<?> content) {
  /** These are owed once, under any of their names. */
  private static final Pattern SPANS_NAMES =
      Pattern.compile("RENAME TABLE |ALTER TABLE \\S+ EXCHANGE PARTITION ");

  /** Rows in the order that a transaction must send them. */
  enum Operation {
    DELETE,
    UPDATE,
    INSERT,
    DDL
  }

  record Heading(String database, String table, long commitTs, Operation operation) {}

  private record Column(String name, @Nullable String value) {
    @Override
    public String toString() {
      return name + "=" + (value == null ? "NULL" : "'" + value + "'");
    }
  }

  static Event of(CommittedChange c) {
    return row(c.database(), c.table(), c.commitTs(), c.before(), c.after());
  }

  static Event of(CommittedDdl d) {
    return ddl(d.database(), d.table(), d.commitTs(), d.sql());
  }

  static Event of(Message m) {
    return m.kind() == Message.Kind.DDL
        ? ddl(m.database(), m.table(), m.commitTs(), m.sql())
        : row(m.database(), m.table(), m.commitTs(), m.before(), m.after());
  }

  String describe() {
    return "%s of %s.%s at ts %d %s"
        .formatted(heading.operation, heading.database, heading.table, heading.commitTs, content);
  }

  private static Event ddl(String database, String table, long commitTs, String sql) {
    if (SPANS_NAMES.matcher(sql).lookingAt()) {
      return new Event(new Heading("", "", commitTs, Operation.DDL), List.of(sql));
    }
    String name = table.toLowerCase(Locale.ROOT);
    return new Event(new Heading(database, name, commitTs, Operation.DDL), List.of(sql));
  }

  private static Event row(
      String database,
      String table,
      long commitTs,
      @Nullable Map<String, @Nullable String> before,
      @Nullable Map<String, @Nullable String> after) {
    Operation operation =
        before == null ? Operation.INSERT : after == null ? Operation.DELETE : Operation.UPDATE;
    return new Event(
        new Heading(database, table, commitTs, operation),
        List.of(columns(before), columns(after)));
  }

  private static List<Column> columns(@Nullable Map<String, @Nullable String> image) {
    if (image == null) {
      return List.of();
    }
    List<Column> columns = new ArrayList<>(image.size());
    image.forEach((name, value) -> columns.add(new Column(name, value)));
    return columns;
  }
}
