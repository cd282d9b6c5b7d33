package io.tideline.codec.catalog;

import io.tideline.codec.schema.MetaJson;
import io.tideline.codec.schema.RoutingMarks;
import io.tideline.codec.schema.TableInfo;
import io.tideline.codec.schema.TableName;
import io.tideline.codec.sql.TimeZones;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A statement to announce downstream. Names are as written, or as routed.
 *
 * @param code TiDB's number for its type
 * @param subjects none for a database, and more than one for a rename of several tables
 * @param following the further statements that it takes to repeat one commit
 */
public record Ddl(
    int code,
    String database,
    String table,
    String sql,
    List<Subject> subjects,
    List<Ddl> following)
    implements Serializable {
  /**
   * A table or view that a statement is about.
   *
   * @param json its TableInfo after the statement, or the last one if that drops it
   */
  public record Subject(String formerDatabase, String formerTable, String database, String json)
      implements Serializable {
    public TableInfo table() {
      return TableInfo.parse(json.getBytes(StandardCharsets.UTF_8));
    }

    /** Its name in TiDB before the statement, whatever routing has made of that. */
    public TableName formerSource() {
      return Stream.of(mark(RoutingMarks.FORMER_SOURCE), mark(RoutingMarks.SOURCE))
          .filter(Objects::nonNull)
          .findFirst()
          .orElse(new TableName(formerDatabase, formerTable));
    }

    /** Whether the statement drops it because TiDB has dropped its database. */
    public boolean goesWithDatabase() {
      return mark(RoutingMarks.WITH_DATABASE) != null;
    }

    private @Nullable TableName mark(String name) {
      // A database's statement has no definition.
      return json.isEmpty()
          ? null
          : RoutingMarks.get(
              MetaJson.parse(json.getBytes(StandardCharsets.UTF_8), "a table definition"), name);
    }
  }

  public Ddl(int code, String database, String table, String sql, List<Subject> subjects) {
    this(code, database, table, sql, subjects, List.of());
  }

  public Ddl(int code, String database, String table, String sql) {
    this(code, database, table, sql, List.of());
  }

  public DdlType type() {
    return DdlType.of(code);
  }

  /** This statement and the following ones, for a consumer whose session is in {@code zone}. */
  public List<Ddl> statements(ZoneId zone) {
    String text = sql;
    if (subjects.size() == 1) {
      byte[] json = subjects.get(0).json().getBytes(StandardCharsets.UTF_8);
      text = TimeZones.pin(sql, MetaJson.parse(json, "a table definition"), zone);
    }
    List<Ddl> all = new ArrayList<>(List.of(new Ddl(code, database, table, text, subjects)));
    following.forEach(next -> all.addAll(next.statements(zone)));
    return all;
  }

  /** The tables that it and the following statements rename, and that stay captured. */
  public List<Subject> tablesRenamedWithinFeed() {
    List<Subject> renamed = new ArrayList<>();
    List<Subject> leaving = new ArrayList<>();
    for (Ddl statement : statements(ZoneOffset.UTC)) {
      switch (statement.type()) {
        case RENAME_TABLE, RENAME_TABLES -> renamed.addAll(statement.subjects());
        // A table that leaves the feed first has its new name cleared.
        case DROP_TABLE -> leaving.addAll(statement.subjects());
        default -> {}
      }
    }
    renamed.removeAll(leaving);
    renamed.removeIf(moved -> !moved.table().holdsRows());
    return renamed;
  }

  Ddl then(Ddl next) {
    List<Ddl> all = new ArrayList<>(following);
    all.add(next);
    return new Ddl(code, database, table, sql, subjects, all);
  }
}
