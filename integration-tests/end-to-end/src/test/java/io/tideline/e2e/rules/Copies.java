package io.tideline.e2e.rules;

import io.tideline.e2e.mysql.Selected;
import io.tideline.e2e.mysql.TargetServer;
import io.tideline.harness.iceberg.GenericRows;
import io.tideline.harness.mysql.MysqlServer;
import io.tideline.harness.validate.Digests;
import io.tideline.harness.validate.Scope;
import io.tideline.harness.validate.SnapshotCheck;
import io.tideline.harness.validate.TableContents;
import io.tideline.simulator.SimulatedCluster;
import io.tideline.simulator.tidb.Table;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;

/** A destination that keeps tables, read without the product's code. */
interface Copies extends AutoCloseable {
  String sinkUri();

  /** Each as {@code database.table}. */
  List<String> tables() throws Exception;

  /**
   * @param typedBy the table in the simulator that it is a copy of
   * @return how it differs from these rows; empty if it does not
   */
  List<String> differences(
      String database, String name, Table typedBy, List<Map<String, String>> rows) throws Exception;

  static Copies inMysql() throws Exception {
    TargetServer server = new TargetServer(MysqlServer.program().toString());
    return new Copies() {
      @Override
      public String sinkUri() {
        return server.sinkUri();
      }

      @Override
      public List<String> tables() throws SQLException {
        return server.strings(
            "SELECT CONCAT(table_schema, '.', table_name) FROM information_schema.tables WHERE table_type = 'BASE TABLE'"
                + " AND table_schema NOT IN ('mysql', 'sys', 'performance_schema', 'tideline_cdc')");
      }

      @Override
      public List<String> differences(
          String database, String name, Table typedBy, List<Map<String, String>> rows)
          throws SQLException {
        String quoted = "`" + database + "`.`" + name + "`";
        try (Selected copy = new Selected(server.connect())) {
          return Selected.differences(name, copy.cellsOf(quoted, rows), copy.cells(quoted, false));
        }
      }

      @Override
      public void close() throws Exception {
        server.close();
      }
    };
  }

  static Copies inIceberg(Path dir, SimulatedCluster cluster) {
    String uri = "jdbc:sqlite:" + dir.resolve("catalog.db") + "?busy_timeout=60000";
    String warehouse = "file:" + dir.resolve("lake");
    JdbcCatalog catalog = new JdbcCatalog();
    catalog.setConf(new Configuration());
    catalog.initialize("tideline", Map.of("uri", uri, "warehouse", warehouse));
    return new Copies() {
      @Override
      public String sinkUri() {
        return "iceberg://?catalog-type=jdbc&commit-interval=0s&warehouse="
            + warehouse
            + "&uri="
            + uri;
      }

      @Override
      public List<String> tables() {
        return catalog.listNamespaces().stream()
            .flatMap(space -> catalog.listTables(space).stream())
            .map(TableIdentifier::toString)
            .toList();
      }

      @Override
      public List<String> differences(
          String database, String name, Table typedBy, List<Map<String, String>> rows)
          throws IOException {
        long now = cluster.now();
        SnapshotCheck types =
            new SnapshotCheck(cluster.ledger(), new Scope(0, now, (d, t) -> true));
        TableContents copy =
            GenericRows.read(
                database,
                name,
                catalog.loadTable(TableIdentifier.of(database, name)),
                null,
                types.columns(typedBy.database() + "." + typedBy.name(), now));
        return Selected.differences(
            name, texts(rows.stream().map(Digests::shorten).toList()), texts(copy.rows()));
      }

      @Override
      public void close() {
        catalog.close();
      }
    };
  }

  private static List<String> texts(List<Map<String, String>> rows) {
    return rows.stream().map(row -> new TreeMap<>(row).toString()).sorted().toList();
  }
}
