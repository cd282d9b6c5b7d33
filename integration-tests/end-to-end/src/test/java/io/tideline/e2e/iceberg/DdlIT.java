package io.tideline.e2e.iceberg;

import static io.tideline.simulator.types.Columns.bigint;
import static io.tideline.simulator.types.Columns.decimal;
import static io.tideline.simulator.types.Columns.integer;
import static io.tideline.simulator.types.Columns.varchar;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.e2e.property.RandomDdl;
import io.tideline.e2e.property.RandomTables;
import io.tideline.simulator.tidb.Alteration;
import io.tideline.simulator.tidb.Rename;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.TableSpec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.util.SnapshotUtil;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class DdlIT extends PublishingFeedTest {
  private long nextId = 1;
  private Random chance;

  @Test
  void followsWhatIcebergCanExpressAndLoadsTheRestAnew() throws Exception {
    Table columns = createTable("columns");
    Table parts =
        cluster.createTable(
            TableSpec.table("shop", "parts", bigint("id").primaryKey(), varchar("note", 99))
                .partitionByRange("id", 10, 20, TableSpec.MAXVALUE));
    Table one = createTable("one");
    Table other = createTable("other");
    Table retyped =
        cluster.createTable(
            TableSpec.table("shop", "retyped", bigint("id").notNull(), integer("n").notNull())
                .uniqueIndex("by_n", "n"));
    Table truncated = createTable("truncated");
    Table dropped = createTable("dropped");
    Table keyless = cluster.createTable("shop", "keyless", integer("n"));
    List.of(columns, parts, one, truncated, dropped)
        .forEach(table -> insert(table, 0, 30).commit());
    cluster.begin().insert(retyped, 1, 1).insert(keyless, 1).insert(keyless, 1).commit();
    feed.config(
        "force-replicate = true\n[[sink.iceberg-config.tables]]\nmatcher = ['shop.parts']\npartition = ['bucket(2, note)']"
            + "\n[[sink.iceberg-config.tables]]\nmatcher = ['shop.retyped']\npartition = ['n']");
    startWithRowsOf(cluster.tables(), 2);
    awaitPublished();
    Map<String, Long> loads = new HashMap<>();
    List.of("columns", "parts", "one", "other", "retyped")
        .forEach(name -> loads.put(name, firstSnapshotOf("shop." + name)));
    nextId = 100;

    cluster.betweenDdlSteps(() -> cluster.begin().insert(columns, Map.of("id", nextId++)).commit());
    columns.addColumn(integer("added").defaultValue(7));
    columns
        .ddl()
        .alter(Alteration.modifyInPlace("added", bigint("renamed").defaultValue(7)))
        .finish();
    cluster.betweenDdlSteps(() -> {});
    columns.addColumn(decimal("price", 8, 2).notNull().defaultValue("1.50"));
    columns
        .ddl()
        .alter(
            Alteration.modifyWithRewrite(
                "price", decimal("price", 12, 2).notNull().defaultValue("1.50")))
        .finish();
    columns.dropColumn("note");
    cluster.begin().update(columns, 3, "renamed", 1L << 40).update(columns, 4, "id", 99).commit();

    cluster.begin().update(parts, 1, "note", "moved").update(parts, 2, "id", 52).commit();
    parts.ddl().partitions().drop("p10").finish();
    parts.ddl().partitions().truncate("p20").finish();
    cluster.begin().insert(parts, 11, "again").update(parts, 25, "note", "changed").commit();

    cluster
        .ddl()
        .renameTables(
            new Rename(one, "shop", "spare"),
            new Rename(other, "shop", "one"),
            new Rename(one, "shop", "other"))
        .finish();
    cluster.begin().delete(one, 1).insert(other, 1, "swapped").commit();

    // The key and the partitioning change their type, and snapshots of both types have deletes.
    cluster.begin().update(retyped, retyped.keys().get(0), "id", 5).commit();
    retyped.ddl().alter(Alteration.modifyWithRewrite("n", varchar("n", 20).notNull())).finish();
    cluster.begin().update(retyped, retyped.keys().get(0), "id", 6).commit();
    truncated.truncate();
    dropped.drop();
    Table again = cluster.createTable("shop", "dropped", varchar("code", 9).primaryKey());
    cluster
        .begin()
        .insert(retyped, 2, "two")
        .insert(truncated, 1, "new")
        .insert(again, "a")
        .delete(keyless, keyless.keys().get(0))
        .commit();

    assertPublished(List.of(columns, parts, one, other, retyped, truncated, again, keyless));
    assertThat(firstSnapshotOf("shop.columns")).isEqualTo(loads.get("columns"));
    assertThat(firstSnapshotOf("shop.parts")).isEqualTo(loads.get("parts"));
    assertThat(firstSnapshotOf("shop.other")).isEqualTo(loads.get("one"));
    assertThat(firstSnapshotOf("shop.one")).isEqualTo(loads.get("other"));
    assertThat(firstSnapshotOf("shop.retyped")).isNotEqualTo(loads.get("retyped"));
    assertThat(published("shop.parts").spec().isPartitioned()).isTrue();
    assertThat(feed.restarts()).isZero();
  }

  @Test
  void aColumnMayTakeThePartitionFieldsName() throws Exception {
    Table readded = createTable("readded");
    Table suffixed = createTable("suffixed");
    Table unkeyed = createTable("unkeyed");
    List<Table> tables = List.of(readded, suffixed, unkeyed);
    tables.forEach(table -> insert(table, 0, 5).commit());
    feed.config(
        "[[sink.iceberg-config.tables]]\nmatcher = ['shop.suffixed']\npartition = ['bucket(2, note)']"
            + "\n[[sink.iceberg-config.tables]]\nmatcher = ['shop.*']\npartition = ['note']");
    startWithRowsOf(cluster.tables(), 1);
    awaitPublished();

    for (Table table : List.of(readded, unkeyed)) {
      table.ddl().alter(Alteration.modifyInPlace("note", varchar("former", 4000))).finish();
    }
    readded.addColumn(varchar("note", 9).defaultValue("new"));
    suffixed.addColumn(integer("note_bucket").defaultValue(7));
    unkeyed.dropColumn("former");
    tables.forEach(
        table -> cluster.begin().delete(table, 1).insert(table, Map.of("id", 9)).commit());

    assertPublished(tables);
    assertThat(published("shop.readded").spec().isPartitioned()).isTrue();
    assertThat(feed.restarts()).isZero();
  }

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("tideline.seeds", 3))
        .map(n -> n + Long.getLong("tideline.firstSeed", 1));
  }

  /** With restores, rescales, and commits, drops and renames whose answers get lost. */
  @Tag("long")
  @ParameterizedTest
  @MethodSource("seeds")
  void everySnapshotAndTagIsRightThroughRandomDdl(long seed) throws Exception {
    chance = new Random(seed);
    RandomTables tables = new RandomTables(cluster, seed);
    RandomDdl ddl = new RandomDdl(tables, this::disturb);
    ddl.createFirstTables();
    commitEvery(seed % 2 == 0 ? "0s" : "1s");
    feed.config(
        RandomTables.FILTER
            + "\nenable-sync-point = true\nsync-point-interval = '5s'\n[[sink.iceberg-config.tables]]\nmatcher = ['mart.*']\npartition = ['bucket(3, code)']");
    feed.flink("restart-strategy.fixed-delay.attempts", "1000");
    feed.from(cluster.now()).flags("--startup=initial").start(3);
    List<Runnable> sequences = new ArrayList<>(ddl.sequences());
    Collections.shuffle(sequences, chance);
    for (Runnable sequence : sequences) {
      sequence.run();
      cluster.gc().collect();
    }
    assertPublished(tables.live, RandomTables::isCaptured);
  }

  private void disturb() {
    try {
      int choice = chance.nextInt(60);
      if (choice == 0) {
        feed.awaitNewCheckpoint();
        feed.failTasks();
      } else if (choice == 1) {
        feed.awaitNewCheckpoint();
        feed.restore(feed.cancel(), 1 + chance.nextInt(4));
      } else if (choice < 6) {
        AtomicInteger left = new AtomicInteger(1 + chance.nextInt(6));
        lake.after =
            table -> {
              if (left.decrementAndGet() == 0) {
                throw new CommitStateUnknownException(new IOException("The answer got lost."));
              }
            };
      } else if (choice < 12) {
        awaitPublished();
      }
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  /** A load begins a new line of snapshots. */
  private long firstSnapshotOf(String name) {
    return SnapshotUtil.oldestAncestor(published(name)).snapshotId();
  }
}
