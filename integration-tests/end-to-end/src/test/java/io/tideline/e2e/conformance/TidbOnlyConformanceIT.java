package io.tideline.e2e.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.validate.Message;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** What the simulator does not model. Without a cluster, the recordings of these runs stand in. */
@EnabledIfSystemProperty(named = "tideline.it.pd", matches = ".+")
class TidbOnlyConformanceIT extends ScenarioTest {
  private final AtomicInteger ids = new AtomicInteger();
  private RealDatabase tidb;

  @BeforeEach
  void start() throws Exception {
    tidb = (RealDatabase) db;
    scenario.start();
  }

  @Test
  void valuesAtTheirEdges() throws Exception {
    create(
        "edges",
        "id INT PRIMARY KEY, d DATE, dt DATETIME(6), ts TIMESTAMP(6) NULL, t TIME(6), f FLOAT, g DOUBLE, n DECIMAL(65,0),"
            + " m DECIMAL(30,30), z INT(5) ZEROFILL, j JSON, l VARCHAR(9) CHARSET latin1, u VARCHAR(9) CHARSET utf8,"
            + " vb VARCHAR(9) BINARY, e ENUM('', 'a'), twice BIGINT AS (id * 2) STORED, big LONGTEXT");
    for (String values :
        List.of(
            "d = '0001-01-01', dt = '9999-12-31 23:59:59.999999', ts = '1970-01-01 00:00:01', t = '-838:59:59'",
            "d = '2024-00-00', dt = '0000-00-00', ts = '2038-01-19 03:14:07.999999', t = '-00:00:00.000001'",
            "f = 3.4028234e38, g = 1.7976931348623157e308, n = REPEAT('9', 65), m = -0.000000000000000000000000000001",
            "f = 1e-45, g = 5e-324, n = CONCAT('-', REPEAT('9', 65)), z = 7, l = 'é', u = '中', vb = 'é', e = ''",
            "j = JSON_ARRAY(CAST('2024-01-02' AS DATE), CAST('2024-01-02 03:04:05.5' AS DATETIME(1)), CAST('-01:02:03' AS TIME), 1.50, 1e21, 1e-7, -0.0)",
            "j = JSON_OBJECT('b', X'00FF', 'bit', b'101', '', 18446744073709551615, 'é\\n', NULL)",
            "big = REPEAT('0123456789', 7000)")) {
      tidb.change(
          "edges", "INSERT INTO edges SET id = %d, %s".formatted(ids.incrementAndGet(), values));
    }
    alter(
        "edges",
        "ADD COLUMN bits BIT(9) DEFAULT b'100000001', ADD COLUMN raw BINARY(3) DEFAULT 'a', ADD COLUMN at TIMESTAMP(3) DEFAULT CURRENT_TIMESTAMP(3)");
    alter("edges", "ADD COLUMN today DATE DEFAULT CURRENT_DATE");
    tidb.change("edges", "DELETE FROM edges WHERE id < 3");

    scenario.assertDeliveredAndRecord("edge-values");
  }

  @Test
  void otherPartitionKinds() throws Exception {
    tidb.define(
        "hashed",
        "CREATE TABLE hashed (id INT PRIMARY KEY, n INT) PARTITION BY HASH (id) PARTITIONS 3",
        () -> {});
    tidb.define(
        "listed",
        "CREATE TABLE listed (id INT, n INT, UNIQUE KEY (id) GLOBAL) PARTITION BY LIST (n) (PARTITION a VALUES IN (0), PARTITION b VALUES IN (1))",
        () -> {});
    tidb.change("hashed", "INSERT INTO hashed VALUES (-1, 0), (-2, 0), (-3, 0)");
    for (String clause :
        List.of(
            "ADD PARTITION PARTITIONS 1",
            "COALESCE PARTITION 2",
            "TRUNCATE PARTITION p0",
            "PARTITION BY KEY (id) PARTITIONS 2")) {
      alterUnderWrites("hashed", clause);
    }
    alterUnderWrites("listed", "ADD PARTITION (PARTITION c VALUES IN (2))");
    tidb.change("listed", "INSERT INTO listed VALUES (-1, 1), (-2, 2)");
    alterUnderWrites("listed", "DROP PARTITION b");

    scenario.assertDeliveredAndRecord("partition-kinds");
  }

  @Test
  void constraintsOptionsAndObjectsWithoutRows() throws Exception {
    create("parent", "id INT PRIMARY KEY, n INT, at DATETIME");
    create("child", "id INT PRIMARY KEY, n INT, FOREIGN KEY (n) REFERENCES parent (id)");
    tidb.change("parent", "INSERT INTO parent (id) VALUES (0)");
    alterUnderWrites("child", "COMMENT 'it''s <b>'");
    for (String clause :
        List.of(
            "ADD INDEX doubled ((n * 2))",
            "RENAME INDEX doubled TO twice",
            "ALTER INDEX twice INVISIBLE",
            "DROP INDEX twice",
            "ALTER n SET DEFAULT 5",
            "RENAME COLUMN at TO seen",
            "MODIFY COLUMN seen DATETIME FIRST",
            "AUTO_INCREMENT = 100")) {
      alterUnderWrites("parent", clause);
    }
    tidb.define("", "ALTER DATABASE " + db.name() + " COLLATE utf8mb4_general_ci", () -> {});
    tidb.define("copy", "CREATE TABLE copy LIKE parent", () -> {});
    alter("copy", "TTL = seen + INTERVAL 1 YEAR");
    alter("copy", "REMOVE TTL");
    tidb.define("few", "CREATE VIEW few AS SELECT id FROM parent", () -> {});
    tidb.define("few", "DROP VIEW `" + db.name() + "`.`few`", () -> {});
    tidb.define(null, "CREATE SEQUENCE numbers", () -> {});
    tidb.define(
        null,
        "CREATE GLOBAL TEMPORARY TABLE scratch (id INT PRIMARY KEY) ON COMMIT DELETE ROWS",
        () -> {});
    tidb.define(null, "ALTER TABLE parent ADD COLUMN IF NOT EXISTS n INT", () -> {});
    tidb.change("copy", "INSERT INTO copy (id) VALUES (NEXTVAL(numbers))");

    scenario.assertDeliveredAndRecord("other-ddl");
  }

  @Test
  @EnabledIfSystemProperty(named = "tideline.it.scratch", matches = "true")
  void aClusterFlashbackStopsTheFeedAheadOfItsRewrite() {
    create("t", "id INT PRIMARY KEY");
    // TiDB refuses a time in the millisecond of another DDL.
    scenario.catchUp();
    long before = db.now();
    tidb.change("t", "INSERT INTO t VALUES (1)");

    tidb.define(null, "FLASHBACK CLUSTER TO TSO " + before, () -> {});

    assertThat(scenario.feed.awaitFailure()).contains("cannot follow FLASHBACK CLUSTER");
    assertThat(scenario.feed.rows()).extracting(Message::type).containsExactly("INSERT");
  }

  private void create(String table, String columns) {
    tidb.define(table, "CREATE TABLE %s (%s)".formatted(table, columns), () -> {});
  }

  private void alter(String table, String clause) {
    tidb.define(table, "ALTER TABLE " + table + " " + clause, () -> {});
  }

  private void alterUnderWrites(String table, String clause) {
    Runnable write =
        () ->
            tidb.change(
                table,
                "INSERT INTO %s (id, n) VALUES (%d, 0)".formatted(table, ids.incrementAndGet()));
    tidb.define(table, "ALTER TABLE " + table + " " + clause, write);
    write.run();
  }
}
