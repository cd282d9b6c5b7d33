package io.tideline.connectortests;

import static io.tideline.simulator.tidb.TableSpec.table;
import static io.tideline.simulator.types.Columns.bigint;
import static io.tideline.simulator.types.Columns.integer;
import static io.tideline.simulator.types.Columns.ofEveryType;
import static io.tideline.simulator.types.Columns.varchar;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.cdc.TidelineSource;
import io.tideline.simulator.tidb.Table;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.junit.jupiter.api.Test;

/** What is settled before a job runs. */
class PlanningIT extends ConnectorCase {
  @Test
  void refusesATypeThatCannotHoldItsColumn() {
    Table table = sim.createTable(table("shop", "t", ofEveryType()));
    table.addColumn(integer("twice").virtual("c_int * 2"));
    prepare(1);
    for (String column :
        List.of(
            "c_tinyint BOOLEAN",
            "c_tinyint_u TINYINT",
            "c_mediumint SMALLINT",
            "c_int_u INT",
            "c_int DECIMAL(9, 0)",
            "c_int FLOAT",
            "c_bigint DOUBLE",
            "c_bigint_u BIGINT",
            "c_bigint_u DECIMAL(19, 0)",
            "c_double FLOAT",
            "c_decimal DECIMAL(10, 1)",
            "c_decimal DECIMAL(10, 3)",
            "c_decimal DOUBLE",
            "c_decimal_wide DECIMAL(38, 10)",
            "c_datetime TIMESTAMP(3)",
            "c_datetime TIMESTAMP_LTZ(6)",
            "c_datetime DATE",
            "c_timestamp TIMESTAMP_LTZ(0)",
            "c_time TIMESTAMP(6)",
            "c_bit BOOLEAN",
            "c_bit BINARY(1)",
            "c_bit_wide BIGINT",
            "c_varchar VARCHAR(299)",
            "c_varchar INT",
            "c_text VARCHAR(999)",
            "c_blob STRING",
            "c_varbinary VARBINARY(19)",
            "c_enum INT",
            "c_set ARRAY<INT>",
            "c_json ROW<a INT>",
            "c_vector ARRAY<INT>")) {
      assertRefused("cannot hold column `" + column.split(" ", 2)[0] + "`; declare it as", column);
    }
    assertRefused("column `c_int` can be NULL", "c_int INT NOT NULL");
    assertRefused("it has no column `c_itn`, only c_tinyint, ", "c_itn INT");
    assertRefused("column `twice` is virtual", "twice INT");
    assertRefused(
        "`c_timestamp` is not their time",
        "c_timestamp TIMESTAMP_LTZ(3), WATERMARK FOR c_timestamp AS SOURCE_WATERMARK()");
  }

  @Test
  void refusesBadOptionsAndUnsafeSettingsByName() {
    prepare(1);
    assertRefused("TiDB has no table `shop`.`t`", "id BIGINT");
    sim.createTable("shop", "t", bigint("id").primaryKey());
    assertRefused("scan.startup.mod", "id BIGINT", "scan.startup.mod=initial");
    assertRefused("must be initial, latest-offset or", "id BIGINT", "scan.startup.mode=earliest");
    assertRefused("feed-id must be", "id BIGINT", "feed-id=a.b");
    assertRefused("gc-ttl must be at least", "id BIGINT", "gc-ttl=5s");
    assertRefused("snapshot-rate must be at least", "id BIGINT", "snapshot-rate=0");
    assertRefused("cert and key go together, and need ca", "id BIGINT", "cert=c.pem");
    assertRefused("host-mapping must map", "id BIGINT", "host-mapping=127.0.0.1");
    assertRefused("cert and key go together, and need ca", "id BIGINT", "cert=c.pem", "key=k.pem");
    for (String setting :
        List.of(
            "execution.checkpointing.unaligned.enabled=true",
            "execution.checkpointing.max-concurrent-checkpoints=2")) {
      prepare(1, setting);
      String key = setting.split("=", 2)[0];
      assertRefused(key, "id BIGINT");
      assertThatThrownBy(() -> builder().tables("shop.t").addTo(env)).hasMessageContaining(key);
    }
    prepare(1, "execution.runtime-mode=BATCH");
    assertRefused(
        "cannot be latest-offset in batch mode", "id BIGINT", "scan.startup.mode=latest-offset");
    assertThatThrownBy(() -> builder().tables("shop.t").addTo(env)).hasMessageContaining("batch");

    prepare(1);
    assertThatThrownBy(() -> builder().addTo(env)).hasMessageContaining("tables");
    assertThatThrownBy(() -> builder().tables(" ").addTo(env)).hasMessageContaining("is empty");
    assertThatThrownBy(() -> builder().tables("shop.*").addTo(env))
        .hasMessageContaining("as in shop.\\.*");
    assertThatThrownBy(() -> builder().tables("sho.t", "shop.tt").addTo(env))
        .hasMessageContaining("match no table");
    assertThatThrownBy(() -> builder().tables("shop.t").pdAddresses("pd").addTo(env))
        .hasMessageContaining("pd-addresses must list");
    assertThatThrownBy(
            () -> builder().tables("shop.t").pdAddresses("https://" + sim.pdAddresses()).addTo(env))
        .hasMessageContaining("pd-addresses uses https, and TLS needs ca");
    assertThat(sim.gc().servicePoints()).isEmpty();
  }

  @Test
  void theCatalogShowsWhatTidbHasNow() {
    sim.createTable("Shop", "Orders", bigint("id").primaryKey());
    sim.createTable(
        table("Shop", "odd `name`.1", varchar("a", 5), varchar("b", 5).notNull())
            .uniqueIndex("nullable", "a")
            .uniqueIndex("usable", "b"));
    sim.ddl().createView("Shop", "v", "SELECT 1", integer("one")).finish();
    sim.ddl().createDatabase("empty").finish();
    prepare(1);
    sql()
        .executeSql(
            "CREATE CATALOG tidb WITH ('type' = 'tideline', %s)"
                .formatted(with("default-database=shop")));
    sql().executeSql("USE CATALOG tidb");

    assertThat(show("DATABASES")).containsExactlyInAnyOrder("Shop", "empty", "test");
    assertThat(show("TABLES")).containsExactly("Orders", "odd `name`.1");
    ResolvedSchema odd = sql().from("`odd ``name``.1`").getResolvedSchema();
    assertThat(odd.getPrimaryKey().orElseThrow().getColumns()).containsExactly("b");
    assertThat(sql().explainSql("SELECT UPPER(a) FROM `odd ``name``.1`")).contains("project=[a]");

    sim.createTable("empty", "late", integer("n")).addColumn(integer("m"));
    assertThat(sql().from("`empty`.late").getResolvedSchema().getColumnNames())
        .containsExactly("n", "m");
    assertThatThrownBy(() -> sql().executeSql("DROP TABLE Orders"))
        .hasStackTraceContaining("only shows what TiDB has");
    assertThatThrownBy(() -> sql().sqlQuery("SELECT * FROM nothing"))
        .hasMessageContaining("'nothing' not found");
    sql().getCatalog("tidb").orElseThrow().close();
  }

  @Test
  void reachesAHostUnderItsMappedName() {
    sim.createTable("shop", "t", bigint("id").primaryKey());
    prepare(1);
    sql()
        .executeSql(
            "CREATE CATALOG tidb WITH ('type' = 'tideline', 'pd-addresses' = '%s', 'host-mapping' = 'pd.invalid:127.0.0.1;')"
                .formatted(sim.pdAddresses().replace("127.0.0.1", "pd.invalid")));

    assertThat(sql().explainSql("SELECT * FROM tidb.shop.t")).contains("TableSourceScan");
    sql().getCatalog("tidb").orElseThrow().close();
  }

  private List<Object> show(String what) {
    List<Object> names = new ArrayList<>();
    sql().executeSql("SHOW " + what).collect().forEachRemaining(row -> names.add(row.getField(0)));
    return names;
  }

  private TidelineSource.Builder builder() {
    return TidelineSource.builder().pdAddresses(sim.pdAddresses());
  }

  private void assertRefused(String error, String columns, String... options) {
    declare("t", columns, options);
    assertThatThrownBy(() -> sql().explainSql("SELECT * FROM t"), "%s", columns)
        .hasStackTraceContaining(error);
    sql().executeSql("DROP TABLE t");
  }
}
