package io.tideline.e2e.storage;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.e2e.Checkout;
import io.tideline.e2e.SimulatedFeedTest;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.Transaction;
import io.tideline.simulator.types.Columns;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** DuckDB rebuilds a table from its CSV files, with the query of the manual. */
@EnabledIfSystemProperty(named = "tideline.it.duckdb", matches = "true")
class DuckDbIT extends SimulatedFeedTest {
  private static final List<String> NOTES =
      List.of("", "\\N", "a,b", "\"", "one\r\ntwo\n", " 订单 😀 ", "back\\");

  @TempDir Path dir;

  @Test
  void readsTheSourcesRowsAfterUpdatesAndDeletes() throws Exception {
    Table table =
        cluster.createTable(
            "shop",
            "orders",
            Columns.bigint("id").primaryKey(),
            Columns.varchar("note", 50),
            Columns.decimal("total", 12, 2),
            Columns.datetime("placed", 3),
            Columns.float64("weight"));
    Random random = new Random(1);
    Set<Long> ids = new TreeSet<>();
    change(table, ids, random, 200);
    feed.sinkUri("file://" + dir + "?protocol=csv&file-size=4096")
        .config("[sink.csv]\ninclude-commit-ts = true\noutput-field-header = true\n");
    startWithRowsOf(List.of(table), 2);
    change(table, ids, random, 300);
    feed.awaitNewCheckpoint();
    feed.failTasks();
    change(table, ids, random, 300);
    long end = cluster.now();
    Path metadata = dir.resolve("metadata");
    feed.await(
        "the last change",
        () ->
            Files.exists(metadata)
                && Long.parseLong(Files.readString(metadata).replaceAll("\\D", "")) >= end);

    String query =
        Files.readString(Checkout.ROOT.resolve("docs/storage.md"))
            .replaceFirst("(?s).*?```sql\n(.*?);\n```.*", "$1")
            .replace("/data/feed", dir.toString());
    List<Map<String, @Nullable String>> found = new ArrayList<>();
    Properties offline = new Properties();
    offline.setProperty("autoinstall_known_extensions", "false");
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:", offline);
        Statement statement = duck.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      while (rows.next()) {
        Map<String, @Nullable String> row = new HashMap<>();
        for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
          row.put(rows.getMetaData().getColumnName(i), rows.getString(i));
        }
        row.computeIfPresent("weight", (name, text) -> new BigDecimal(text).toPlainString());
        found.add(row);
      }
    }
    assertThat(found).hasSize(ids.size()).containsExactlyInAnyOrderElementsOf(table.rows());
  }

  private void change(Table table, Set<Long> ids, Random random, int count) {
    for (int i = 0; i < count; i++) {
      long id = random.nextInt(250);
      Transaction transaction = cluster.begin();
      Object[] row = {
        id,
        random.nextInt(8) == 0 ? Columns.NULL : NOTES.get(random.nextInt(NOTES.size())),
        BigDecimal.valueOf(random.nextInt(), 2),
        "2026-03-01 09:30:00.%03d".formatted(random.nextInt(1000)),
        random.nextGaussian() * Math.pow(10, random.nextInt(20) - 10)
      };
      if (ids.add(id)) {
        transaction.insert(table, row);
      } else if (random.nextInt(3) == 0) {
        transaction.delete(table, id);
        ids.remove(id);
      } else {
        transaction.update(table, id, Map.of("note", row[1], "total", row[2], "weight", row[4]));
      }
      transaction.commit();
    }
  }
}
