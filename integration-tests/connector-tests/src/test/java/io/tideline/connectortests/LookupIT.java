package io.tideline.connectortests;

import static io.tideline.simulator.tidb.TableSpec.table;
import static io.tideline.simulator.types.Columns.bigint;
import static io.tideline.simulator.types.Columns.integer;
import static io.tideline.simulator.types.Columns.varchar;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.simulator.tidb.Alteration;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.TableSpec;
import io.tideline.simulator.types.Columns;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Lookup joins, from a table of requests whose changes the job follows. */
class LookupIT extends ConnectorCase {
  private Table requests;
  private int asked;

  @BeforeEach
  void declareRequests() {
    requests =
        sim.createTable(
            "shop", "requests", bigint("id").primaryKey(), bigint("n"), varchar("s", 20));
    prepare(1);
    declare(
        "requests",
        "id BIGINT, n BIGINT, s STRING, `at` AS PROCTIME()",
        "scan.startup.mode=initial");
  }

  @Test
  void eachLookupSeesTheTableAsItIsThen() throws Exception {
    Table prices = sim.createTable("shop", "prices", bigint("id").primaryKey(), integer("price"));
    sim.begin().insert(prices, -1, 10).insert(prices, 2, 20).commit();
    declare("prices", "id BIGINT, price BIGINT");
    Received<Row> joined = join("p.price", "prices", "p.id = r.n");

    assertThat(ask(joined, -1L, "")).isEqualTo(10L);
    assertThat(ask(joined, 1L, "")).isNull();
    assertThat(ask(joined, Columns.NULL, "")).isNull();
    sim.begin().update(prices, -1, "price", 11).commit();
    sim.faults().splitAt(prices, 0);
    assertThat(ask(joined, -1L, "")).isEqualTo(11L);
    prices.ddl().alter(Alteration.modifyWithRewrite("price", integer("price").unsigned())).finish();
    sim.begin().update(prices, 2, "price", 21).commit();
    assertThat(ask(joined, 2L, "")).isEqualTo(21L);
    prices.truncate();
    assertThat(ask(joined, 2L, "")).isNull();

    prices.dropColumn("price");
    sim.begin().insert(requests, 99, 2, "").commit();
    assertThat(failure()).contains("no longer fits its lookup join: it has no column `price`");
  }

  @Test
  void aKeyOfSeveralColumnsMatchesAsFlinkCompares() throws Exception {
    Table stock =
        sim.createTable(
            table("shop", "stock", varchar("code", 20), integer("site").unsigned(), integer("n"))
                .primaryKey("code", "site")
                .partitionByRange("site", 5, TableSpec.MAXVALUE));
    sim.begin()
        .insert(stock, "é, over 8 bytes", 1, 1)
        .insert(stock, "b ", 7, 2)
        .insert(stock, "c", 7, 3)
        .commit();
    declare("stock", "n INT, site BIGINT, code STRING");
    Received<Row> joined = join("p.n", "stock", "p.site = r.n AND p.code = r.s");

    assertThat(ask(joined, 1L, "é, over 8 bytes")).isEqualTo(1);
    assertThat(ask(joined, 7L, "b ")).isEqualTo(2);
    assertThat(ask(joined, 7L, "b")).isNull();
    assertThat(ask(joined, 7L, "c ")).isNull();
    assertThat(ask(joined, -7L, "c")).isNull();
  }

  @Test
  void aCacheAnswersWithoutTikvAndOtherColumnsAreCompared() throws Exception {
    Table names = sim.createTable("shop", "names", bigint("id").primaryKey(), varchar("name", 20));
    sim.begin().insert(names, 1, "one").insert(names, 2, "two").commit();
    declare(
        "names",
        "id BIGINT, name STRING",
        "lookup.cache=PARTIAL",
        "lookup.partial-cache.max-rows=10");
    Received<Row> joined = join("p.id", "names", "p.id = r.n AND p.name = r.s");

    assertThat(ask(joined, 1L, "one")).isEqualTo(1L);
    assertThat(ask(joined, 2L, "one")).isNull();
    names.truncate();
    assertThat(ask(joined, 1L, "one")).isEqualTo(1L);
    assertThat(ask(joined, 2L, "two")).isNull();
  }

  @Test
  void aJoinThatNoPointReadServesIsRefused() {
    sim.createTable(table("shop", "loose", bigint("id").primaryKey()).nonClustered());
    sim.createTable("shop", "folded", varchar("id", 9).collate("utf8mb4_general_ci").primaryKey());
    sim.createTable("shop", "other", bigint("id").primaryKey(), bigint("n"));
    declare("loose", "id BIGINT");
    declare("folded", "id STRING");
    declare("other", "id BIGINT, n BIGINT");

    assertThatThrownBy(() -> join("p.id", "loose", "p.id = r.n"))
        .hasStackTraceContaining("no clustered primary key");
    assertThatThrownBy(() -> join("p.id", "folded", "p.id = r.s"))
        .hasStackTraceContaining("binary collation");
    assertThatThrownBy(() -> join("p.id", "other", "p.n = r.n"))
        .hasStackTraceContaining("and lacks `id`");
  }

  private Received<Row> join(String column, String table, String condition) throws Exception {
    Received<Row> joined =
        query(
            "SELECT r.id, %s FROM requests r LEFT JOIN `%s` FOR SYSTEM_TIME AS OF r.`at` p ON %s"
                .formatted(column, table, condition));
    start();
    return joined;
  }

  private Object ask(Received<Row> joined, Object n, String s) {
    int index = asked++;
    sim.begin().insert(requests, index, n, s).commit();
    flink.rest.await(job, "an answer", () -> joined.values().size() > index);
    assertThat(joined.values()).hasSize(asked);
    return joined.values().get(index).getField(1);
  }
}
