package io.tideline.codec.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tideline.codec.filter.Routing;
import io.tideline.codec.filter.TableSelection;
import io.tideline.codec.key.MetaKeys.TableKey;
import io.tideline.codec.schema.MetaJson;
import io.tideline.codec.schema.Names;
import io.tideline.codec.schema.RoutingMarks;
import io.tideline.codec.schema.TableName;
import io.tideline.codec.sql.CreateText;
import io.tideline.codec.sql.RoutedNames;
import java.util.List;

/**
 * An existing table or view on one side of a commit, under the names that it has downstream.
 *
 * @param source its name in TiDB
 * @param routed whether routing concerns it, so that its author's statements may not fit downstream
 * @param captured whether the feed sends its rows
 * @param announced whether the feed sends its DDL
 */
record Version(
    TableKey key,
    String database,
    StoredTable table,
    TableName source,
    boolean routed,
    boolean captured,
    boolean announced) {
  static Version of(TableKey key, String database, StoredTable table, TableSelection selection) {
    TableName source = new TableName(database, table.name());
    boolean captured = table.verdict(database, selection) == TableSelection.Verdict.CAPTURED;
    boolean announced = table.isAnnounced(database, selection);
    Routing routing = selection.routing();
    if (routing.isEmpty()) {
      return new Version(key, database, table, source, false, captured, announced);
    }
    JsonNode stored = MetaJson.parse(table.json(), "a table definition");
    JsonNode routed = new RoutedNames(routing::targetOf).definition(source, stored);
    boolean changed = !routed.equals(stored);
    return new Version(
        key,
        routing.targetOf(source).database(),
        changed ? table.with(routed) : table,
        source,
        changed || routing.concerns(database),
        captured,
        announced);
  }

  long id() {
    return key.tableId();
  }

  /** What identifies it in a feed. */
  String name() {
    return Names.key(database, table.name());
  }

  TableName tableName() {
    return new TableName(database, table.name());
  }

  String quotedName() {
    return tableName().quoted();
  }

  TableDefinition definition() {
    return new TableDefinition(
        database,
        table.packedJson(),
        table.physicalIds(),
        table.lostKey(),
        source.equals(tableName()) ? null : source);
  }

  JsonNode json() {
    return MetaJson.parse(table.json(), "a table definition");
  }

  /** Whether its mode keeps SQL out of it, for a physical import or a restore. */
  boolean isLoading() {
    return json().path("mode").asInt() != 0;
  }

  Ddl ddl(int code, String sql) {
    return ddl(code, sql, List.of(after(this)));
  }

  Ddl ddl(int code, String sql, List<Ddl.Subject> subjects) {
    return new Ddl(code, database, table.name(), sql, subjects);
  }

  /** Built from its definition. */
  Ddl creation() {
    int code = (table.isView() ? DdlType.CREATE_VIEW : DdlType.CREATE_TABLE).code();
    return ddl(code, CreateText.of(database, json()));
  }

  Ddl drop() {
    return drop("");
  }

  /** Frees its name downstream, where an earlier table may or may not have it. */
  Ddl dropIfExists() {
    return drop("IF EXISTS ");
  }

  Ddl truncation() {
    return ddl(DdlType.TRUNCATE_TABLE.code(), "TRUNCATE TABLE " + quotedName());
  }

  /** This version as what a statement made of an earlier one. */
  Ddl.Subject after(Version former) {
    return subject(
        former,
        (routed || former.routed) && !former.source.equals(source)
            ? marked(RoutingMarks.FORMER_SOURCE, former.source)
            : new String(table.json(), UTF_8));
  }

  /** Its part of a DROP DATABASE, where the database downstream may have other tables. */
  Ddl dropWithDatabase() {
    Ddl drop = drop();
    return ddl(
        drop.code(),
        drop.sql(),
        List.of(subject(this, marked(RoutingMarks.WITH_DATABASE, source))));
  }

  private Ddl.Subject subject(Version former, String json) {
    return new Ddl.Subject(former.database, former.table.name(), database, json);
  }

  private String marked(String mark, TableName name) {
    ObjectNode json = (ObjectNode) json();
    RoutingMarks.put(json, mark, name);
    return json.toString();
  }

  private Ddl drop(String condition) {
    return table.isView()
        ? ddl(DdlType.DROP_VIEW.code(), "DROP VIEW " + condition + quotedName())
        : ddl(DdlType.DROP_TABLE.code(), "DROP TABLE " + condition + quotedName());
  }
}
