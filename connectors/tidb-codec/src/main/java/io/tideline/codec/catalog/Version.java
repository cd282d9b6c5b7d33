package io.tideline.codec.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.tideline.codec.key.MetaKeys.TableKey;
import io.tideline.codec.schema.MetaJson;
import io.tideline.codec.schema.Names;
import io.tideline.codec.sql.CreateText;
import io.tideline.codec.sql.TableName;
import java.util.List;

/**
 * An existing table or view on one side of a commit.
 *
 * @param captured whether the feed sends its rows
 * @param announced whether the feed sends its DDL: a captured table, or a view that is matched
 */
record Version(
    TableKey key, String database, StoredTable table, boolean captured, boolean announced) {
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
    return table.definition(database);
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
    return new Ddl.Subject(
        former.database, former.table.name(), database, new String(table.json(), UTF_8));
  }

  private Ddl drop(String condition) {
    return table.isView()
        ? ddl(DdlType.DROP_VIEW.code(), "DROP VIEW " + condition + quotedName())
        : ddl(DdlType.DROP_TABLE.code(), "DROP TABLE " + condition + quotedName());
  }
}
