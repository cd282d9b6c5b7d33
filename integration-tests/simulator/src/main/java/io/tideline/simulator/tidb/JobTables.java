package io.tideline.simulator.tidb;

import static io.tideline.simulator.types.Columns.bigint;
import static io.tideline.simulator.types.Columns.character;
import static io.tideline.simulator.types.Columns.datetime;
import static io.tideline.simulator.types.Columns.integer;
import static io.tideline.simulator.types.Columns.longblob;
import static io.tideline.simulator.types.Columns.mediumtext;
import static io.tideline.simulator.types.Columns.varchar;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tideline.simulator.encoding.Bytes;
import io.tideline.simulator.encoding.Keys;
import io.tideline.simulator.mvcc.Mutation;
import io.tideline.simulator.types.Column;

/** The system tables, through which DDL jobs pass. */
final class JobTables {
  final Catalog catalog;
  final Table queue;
  final Table history;
  final Table variables;
  int jobVersion = 2;

  JobTables(Catalog catalog, Database mysql) {
    this.catalog = catalog;
    queue =
        system(
            mysql,
            281474976710654L,
            "tidb_ddl_job",
            bigint("job_id").primaryKey(),
            integer("reorg"),
            mediumtext("schema_ids"),
            mediumtext("table_ids"),
            longblob("job_meta"),
            integer("type"),
            integer("processing"));
    history =
        system(
            mysql,
            281474976710652L,
            "tidb_ddl_history",
            bigint("job_id").primaryKey(),
            longblob("job_meta"),
            character("db_name", 64),
            character("table_name", 64),
            mediumtext("schema_ids"),
            mediumtext("table_ids"),
            datetime("create_time", 0));
    variables =
        system(
            mysql,
            18,
            "tidb",
            varchar("VARIABLE_NAME", 64).primaryKey(),
            varchar("VARIABLE_VALUE", 1024));
  }

  DdlJob submit(Job job) {
    DdlJob running = new DdlJob(this, job, true);
    new Transaction(catalog)
        .insert(
            queue, job.id, 0, job.database.id, job.tableId, running.json().toString(), job.type, 0)
        .commit();
    return running;
  }

  void writeHistory(Transaction transaction, Job job, ObjectNode json) {
    json.withObjectProperty("binlog").put("FinishedTS", transaction.startTs());
    transaction.insert(
        history,
        job.id,
        json.toString(),
        job.database.name,
        job.tableName,
        job.database.id,
        job.tableId);
    transaction.committer.write(
        Keys.metaField("DDLJobHistory", new Bytes().bigEndian(job.id, 8).build()),
        Mutation.put(Json.bytes(json)));
  }

  private Table system(Database mysql, long id, String name, Column... columns) {
    Table table =
        catalog.register(TableSpec.table(mysql.name, name, columns).build(mysql, () -> id));
    table.change(info -> info.state = State.PUBLIC);
    return table;
  }
}
