package io.tideline.simulator.tidb;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a DDL job is to do, and how its row in the job table reads. */
final class Job {
  /** The job states that the simulator writes. */
  enum Status {
    RUNNING(1),
    ROLLING_BACK(2),
    ROLLBACK_DONE(3),
    DONE(4),
    CANCELLED(5),
    SYNCED(6),
    QUEUEING(8);

    final int code;

    Status(int code) {
      this.code = code;
    }
  }

  /** One transaction. The statement takes effect at the visible step, or else at the last. */
  record Step(State state, boolean visible, boolean raisesVersion, Runnable change) {}

  final long id;
  final int type;
  final Database database;
  final List<Table> tables;
  final Deque<Step> steps = new ArrayDeque<>();
  final long tableId;
  final String tableName;

  /** The statement for each table, or the one for them all. */
  final List<String> statements = new ArrayList<>();

  /** The tables as they were before a rename, under which the ledger lists it too. */
  List<TableInfo> formerly = List.of();

  Object argumentsV1 = List.of();
  Object argumentsV2 = Map.of();
  List<Integer> subJobTypes = List.of();

  /** Whose definitions the finished job carries. */
  List<Table> results;

  /** Whether the job changes nothing, and so raises no version and is no DDL. */
  boolean noOp;

  /** What the first step of a rollback changes, if anything. */
  @Nullable Runnable beginRollback;

  Job(Catalog catalog, int type, Database database, List<Table> tables, String sql) {
    this.id = catalog.nextId();
    this.type = type;
    this.database = database;
    this.tables = tables;
    this.results = tables;
    this.tableId = tables.isEmpty() || type == Action.CREATE_TABLES ? 0 : tables.get(0).id();
    this.tableName = tableId == 0 ? "" : Json.lower(tables.get(0).name());
    statements.add(sql);
  }

  Job step(State state, Runnable change) {
    steps.add(new Step(state, false, true, change));
    return this;
  }

  /** A step that changes only the job's own row. */
  Job quietStep(State state) {
    steps.add(new Step(state, false, false, () -> {}));
    return this;
  }

  Job visibleStep(State state, Runnable change) {
    steps.add(new Step(state, true, true, change));
    return this;
  }

  /** The fields that stay the same all through the job. */
  ObjectNode identity(int jobVersion) {
    ObjectNode json =
        Json.object()
            .put("id", id)
            .put("type", type)
            .put("schema_id", database.id)
            .put("table_id", tableId)
            .put("schema_name", type == Action.FLASHBACK_DATABASE ? "" : Json.lower(database.name))
            .put("table_name", tableName)
            .put("query", String.join(";", statements))
            .put("version", jobVersion)
            .put("row_count", 0)
            .put("priority", 0)
            .put("sql_mode", 1436549152)
            .put("cdc_write_source", 0);
    return Json.set(json, "raw_args", jobVersion == 1 ? argumentsV1 : argumentsV2);
  }

  ObjectNode result(boolean done, long schemaVersion, long updateTs) {
    boolean filled = done && !noOp && type != Action.FLASHBACK_CLUSTER;
    List<ObjectNode> infos =
        filled
            ? results.stream().map(one -> CatalogJson.table(one.info, updateTs)).toList()
            : List.of();
    boolean multiple = type == Action.CREATE_TABLES || type == Action.RENAME_TABLES;
    ObjectNode binlog =
        Json.object().put("SchemaVersion", filled ? schemaVersion : 0).put("FinishedTS", 0);
    Json.set(binlog, "DBInfo", filled && tables.isEmpty() ? CatalogJson.database(database) : null);
    Json.set(binlog, "TableInfo", infos.isEmpty() ? null : infos.get(infos.size() - 1));
    return Json.set(binlog, "MultipleTableInfos", multiple ? infos : null);
  }

  ObjectNode diff(long schemaVersion) {
    long now = tableId == 0 ? 0 : tables.get(0).id();
    return Json.object()
        .put("version", schemaVersion)
        .put("type", type)
        .put("schema_id", database.id)
        .put("table_id", now)
        .put("old_table_id", now == tableId ? 0 : tableId)
        .put("old_schema_id", 0)
        .put("regenerate_schema_map", type == Action.FLASHBACK_CLUSTER)
        .putNull("affected_options");
  }
}
