package io.tideline.e2e.iceberg;

import static io.tideline.simulator.types.Columns.bigint;
import static io.tideline.simulator.types.Columns.integer;
import static io.tideline.simulator.types.Columns.ofEveryType;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.simulator.tidb.Alteration;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.TableSpec;
import io.tideline.simulator.tidb.Transaction;
import io.tideline.simulator.types.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.hadoop.HadoopCatalog;
import org.apache.iceberg.util.SnapshotUtil;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class IcebergTypesIT extends LakeFeedTest {
  private final Random random = new Random(16);

  @Test
  void everyTypeArrivesAsAValueAndAsADefault() throws Exception {
    List<Column> columns = new ArrayList<>(ofEveryType());
    columns.add(0, bigint("id").primaryKey());
    Table values = cluster.createTable(TableSpec.table("shop", "types", columns));
    Table defaults = createTable("defaults");
    insert(defaults, 0, 2).commit();
    insertRandom(values, 0, 100);
    cluster
        .begin()
        .insert(
            values,
            Map.of(
                "id",
                -1,
                "c_date",
                "0000-00-00",
                "c_datetime",
                "0000-00-00 00:00:00.000000",
                "c_timestamp",
                "0000-00-00 00:00:00.000",
                "c_time",
                "-838:59:59.00"))
        .insert(
            values,
            Map.of(
                "id",
                -2,
                "c_date",
                "9999-02-31",
                "c_datetime",
                "2024-00-07 23:59:58.999999",
                "c_bigint_u",
                "18446744073709551615"))
        .commit();
    try (HadoopCatalog catalog = start("")) {
      assertEqual(catalog, List.of(values));

      insertRandom(values, 100, 150);
      cluster.begin().delete(values, 3).update(values, -1, "c_int", 1).commit();
      long load = load(catalog, defaults).currentSnapshot().snapshotId();
      List<Alteration> additions = new ArrayList<>();
      for (Column column : ofEveryType()) {
        if (!column.name().matches(".*(text|blob|json|vector)")) {
          additions.add(Alteration.addColumn(column.defaultValue(defaultOf(column))));
        }
      }
      defaults.ddl().alter(additions.toArray(Alteration[]::new)).finish();
      awaitPublished();
      assertThat(SnapshotUtil.currentAncestorIds(load(catalog, defaults)))
          .as("no new load")
          .contains(load);
      assertEqual(catalog, List.of(values, defaults));

      cluster.begin().delete(defaults, 0).commit();
      awaitCompacted(catalog, List.of(values, defaults));
      assertEqual(catalog, List.of(values, defaults));
      assertThat(verify().exits(0)).contains("2 of 2 table(s) are equal");
    }
  }

  @Tag("long")
  @Test
  void everyTypeServesAsAKeyAndAsAPartition() throws Exception {
    List<Table> tables = new ArrayList<>();
    StringBuilder config = new StringBuilder();
    for (Column column : ofEveryType()) {
      if (!column.name().matches(".*(text|blob|json|vector)")) {
        Table table =
            cluster.createTable(
                TableSpec.table("shop", column.name(), column.primaryKey(), integer("n"))
                    .nonClustered());
        Transaction rows = cluster.begin();
        Stream.generate(() -> column.notNull().randomValue(random))
            .limit(4)
            .collect(
                Collectors.toMap(
                    value -> column.cell(value).text().strip(),
                    value -> value,
                    (one, other) -> one))
            .values()
            .forEach(value -> rows.insert(table, value, 0));
        rows.commit();
        tables.add(table);
        if (!column.name().matches("c_varchar|c_gbk")) {
          config.append(
              "[[sink.iceberg-config.tables]]\nmatcher = ['shop.%1$s']\npartition = ['%1$s']\n"
                  .formatted(column.name()));
        }
      }
    }
    try (HadoopCatalog catalog = start(config.toString())) {
      Transaction changes = cluster.begin();
      tables.forEach(table -> table.keys().forEach(key -> changes.update(table, key, "n", 1)));
      changes.commit();
      awaitPublished();
      assertEqual(catalog, tables);
      tables.forEach(table -> cluster.begin().delete(table, table.keys().get(0)).commit());

      awaitCompacted(catalog, tables);
      assertEqual(catalog, tables);
      verify().exits(0);
    }
  }

  private HadoopCatalog start(String config) throws Exception {
    String warehouse = "file:" + dir.resolve("lake");
    startLoading("catalog-type=hadoop&warehouse=" + warehouse, config);
    return new HadoopCatalog(new Configuration(), warehouse);
  }

  /** A date must be a real one, or the table would be loaded anew. */
  private Object defaultOf(Column column) {
    return switch (column.name()) {
      case "c_date" -> "1969-12-31";
      case "c_datetime" -> "1000-01-02 03:04:05.678901";
      case "c_timestamp" -> "2024-02-29 23:59:59.999";
      case "c_binary", "c_varbinary" -> "ab";
      default -> column.notNull().randomValue(random);
    };
  }

  private void insertRandom(Table table, int from, int to) {
    Transaction rows = cluster.begin();
    for (int id = from; id < to; id++) {
      Map<String, Object> row = table.randomRow(random);
      row.put("id", id);
      rows.insert(table, row);
    }
    rows.commit();
  }
}
