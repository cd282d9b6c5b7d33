package io.tideline.codec.catalog;

import io.tideline.codec.schema.MetaJson;
import io.tideline.codec.schema.TableInfo;
import io.tideline.codec.sql.TimeZones;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;

/**
 * A statement to announce downstream. Names are as written.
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

  Ddl then(Ddl next) {
    List<Ddl> all = new ArrayList<>(following);
    all.add(next);
    return new Ddl(code, database, table, sql, subjects, all);
  }
}
