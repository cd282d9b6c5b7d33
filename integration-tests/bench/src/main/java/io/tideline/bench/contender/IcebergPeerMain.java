package io.tideline.bench.contender;

import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;

/**
 * Tideline's SQL connector into Iceberg's own Flink sink in upsert mode, at its fastest: with
 * object reuse, and without the planner's state. Takes PD, the database, the table, its columns,
 * the warehouse and the directory for checkpoints.
 */
public final class IcebergPeerMain {
  private IcebergPeerMain() {}

  public static void main(String[] args) throws Exception {
    LocalCluster.start(args[0]);
    Orders.follow(words -> start(words, args[0]));
  }

  private static AutoCloseable start(List<String> words, String port) {
    Configuration settings = LocalCluster.clientSettings(port);
    Map.of(
            "execution.checkpointing.interval", "5s",
            "execution.checkpointing.dir", words.get(5),
            "parallelism.default", "1",
            "pipeline.object-reuse", "true",
            "restart-strategy.type", "none",
            "table.exec.sink.upsert-materialize", "NONE")
        .forEach(settings::setString);
    TableEnvironment sql = TableEnvironment.create(settings);
    String database = words.get(1);
    String table = words.get(2);
    String columns = words.get(3) + ", PRIMARY KEY (id) NOT ENFORCED";
    sql.executeSql(
        "CREATE TABLE changes (%s) WITH ('connector' = 'tideline', 'pd-addresses' = '%s', 'database-name' = '%s', 'table-name' = '%s')"
            .formatted(columns, words.get(0), database, table));
    sql.executeSql(
        "CREATE CATALOG lake WITH ('type' = 'iceberg', 'catalog-type' = 'hadoop', 'warehouse' = '%s')"
            .formatted(words.get(4)));
    sql.executeSql("CREATE DATABASE lake." + database);
    sql.executeSql(
        "CREATE TABLE lake.%s.%s (%s) WITH ('format-version' = '2', 'write.upsert.enabled' = 'true')"
            .formatted(database, table, columns));
    return LocalCluster.canceller(
        sql.executeSql("INSERT INTO lake.%s.%s SELECT * FROM changes".formatted(database, table))
            .getJobClient()
            .orElseThrow());
  }
}
