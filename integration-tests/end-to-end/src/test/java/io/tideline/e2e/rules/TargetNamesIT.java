package io.tideline.e2e.rules;

import static io.tideline.simulator.types.Columns.bigint;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.e2e.Feed;
import io.tideline.e2e.property.RandomDdl;
import io.tideline.e2e.property.RandomTables;
import io.tideline.harness.validate.Message;
import io.tideline.simulator.tidb.Table;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Routing by {@code target-schema} and {@code target-table}. */
class TargetNamesIT extends RuledFeedTest {
  private static final String MERGED =
      """
      sink.dispatchers = [
        {matcher = ['shop.*', 'mart.*'], target-schema = 'copy', target-table = '{schema}_{table}'},
        {matcher = ['db*.*'], target-schema = '{schema}_copy'}]
      """;

  @Test
  void messagesHaveTheTargetsWhileRulesAndTopicsGoByTheSources() throws Exception {
    Table orders = createTable("orders");
    insert(orders, 1, 2).commit();
    feed.uriParameters("enable-tidb-extension=true&partition-num=1")
        .config(
            """
            filter.event-filters = [{matcher = ['shop.orders'], ignore-event = ['delete']}, {matcher = ['kept.*'], ignore-event = ['drop database']}]
            sink.column-selectors = [{matcher = ['shop.*'], columns = ['id']}]
            sink.dispatchers = [
              {matcher = ['copy.*'], topic = 'unused'},
              {matcher = ['shop.*', 'mart.*', 'kept.*'], target-schema = 'copy', target-table = '{schema}_{table}'}]
            """);
    feed.from(cluster.now()).flags("--startup=initial").start(2);

    cluster.begin().delete(orders, 1).insert(orders, 2, "two").commit();
    orders.truncate();
    for (String database : List.of("mart", "kept")) {
      cluster.ddl().createDatabase(database).finish();
      Table table = cluster.createTable(database, "t", bigint("id").primaryKey());
      cluster.begin().insert(table, 3).commit();
      table.rename(database, "u");
      cluster.ddl().dropDatabase(database).finish();
      feed.awaitWatermark(cluster.now());
    }

    assertThat(sent())
        .containsExactly(
            "copy.shop_orders INSERT {id=1}",
            "copy.shop_orders INSERT {id=2}",
            "copy.shop_orders TRUNCATE TABLE `copy`.`shop_orders`",
            "copy. CREATE DATABASE IF NOT EXISTS `copy`",
            "copy.mart_t CREATE TABLE `copy`.`mart_t`",
            "copy.mart_t INSERT {id=3}",
            "copy.mart_u RENAME TABLE `copy`.`mart_t` TO `copy`.`mart_u`",
            "copy.mart_u DROP TABLE `copy`.`mart_u`",
            "copy. CREATE DATABASE IF NOT EXISTS `copy`",
            "copy.kept_t CREATE TABLE `copy`.`kept_t`",
            "copy.kept_t INSERT {id=3}",
            "copy.kept_u RENAME TABLE `copy`.`kept_t` TO `copy`.`kept_u`");
  }

  @Test
  void twoTablesNeverShareAName() throws Exception {
    String both = "sink.dispatchers = [{matcher = ['*.*'], target-schema = 'copy'}]\n";
    Table first = createTable("t");
    feed.uriParameters("enable-tidb-extension=true&partition-num=1").config(both);
    start(2);
    insert(first, 1, 2).commit();
    cluster.ddl().createDatabase("mart").finish();
    Table second = cluster.createTable("mart", "t", bigint("id").primaryKey());
    cluster.begin().insert(second, 2).commit();

    String conflict = "`mart`.`t` and `shop`.`t` would both be sent as `copy`.`t`";
    assertThat(feed.awaitFailure()).contains(conflict, "Then resume the feed");
    String stopped = feed.lastCheckpoint();
    try (Feed other = new Feed(stack, cluster.pdAddresses())) {
      assertThatThrownBy(() -> other.config(both).from(cluster.now()).start(1))
          .hasMessageContaining(conflict);
    }

    feed.config("sink.dispatchers = [{matcher = ['shop.*'], target-schema = 'copy'}]")
        .restore(stopped, 2);
    feed.awaitWatermark(cluster.now());
    assertThat(sent())
        .containsExactlyInAnyOrder(
            "copy.t INSERT {id=1, note=note 1}",
            "copy. CREATE DATABASE IF NOT EXISTS `copy`",
            "mart.t CREATE TABLE `t`",
            "mart.t INSERT {id=2}");

    String paused = feed.stopWithSavepoint();
    feed.config("sink.dispatchers = [{matcher = ['mart.*'], target-schema = 'copy'}]")
        .restore(paused, 2);
    assertThat(feed.awaitFailure())
        .contains(
            "has sent `shop`.`t` as `copy`.`t`, and the new rules give that name to `mart`.`t`");
  }

  @Test
  void filesLieUnderTheTargets() throws Exception {
    insert(createTable("orders"), 1, 2).commit();
    Path prefix = dir.resolve("files");
    startLoading("file://" + prefix + "?protocol=csv", MERGED);
    awaitConfirmed();

    assertThat(prefix.resolve("shop")).doesNotExist();
    assertThat(linesUnder(prefix.resolve("copy/shop_orders")))
        .isEqualTo("\"I\",\"shop_orders\",\"copy\",1,\"note 1\"\r\n");
  }

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("tideline.seeds", 1))
        .map(n -> n + Long.getLong("tideline.firstSeed", 1));
  }

  @Tag("long")
  @Tag("mysql")
  @ParameterizedTest
  @MethodSource("seeds")
  void aDatabaseFollowsRandomDdl(long seed) throws Exception {
    try (Copies copies = Copies.inMysql()) {
      followsRandomDdl(copies, seed);
    }
  }

  @Tag("long")
  @ParameterizedTest
  @MethodSource("seeds")
  void icebergFollowsRandomDdl(long seed) throws Exception {
    try (Copies copies = Copies.inIceberg(dir, cluster)) {
      followsRandomDdl(copies, seed);
    }
  }

  private void followsRandomDdl(Copies copies, long seed) throws Exception {
    Random chance = new Random(seed);
    RandomTables tables = new RandomTables(cluster, seed);
    RandomDdl ddl = new RandomDdl(tables, () -> {});
    ddl.useLocalIndexes();
    ddl.createFirstTables();
    startLoading(copies.sinkUri(), RandomTables.FILTER + "\n" + MERGED);
    List<Runnable> sequences = new ArrayList<>(ddl.sequences());
    Collections.shuffle(sequences, chance);
    for (Runnable sequence : sequences) {
      sequence.run();
      if (chance.nextInt(4) == 0) {
        feed.awaitNewCheckpoint();
        feed.restore(feed.cancel(), 1 + chance.nextInt(3));
      }
    }
    awaitConfirmed();

    List<String> names = new ArrayList<>();
    for (Table table : tables.live) {
      if (RandomTables.isCaptured(table.database(), table.name())) {
        boolean merged = !table.database().startsWith("db");
        String database = merged ? "copy" : table.database() + "_copy";
        String name = (merged ? table.database() + "_" : "") + table.name();
        names.add(database + "." + name);
        assertThat(copies.differences(database, name, table, table.rows())).isEmpty();
      }
    }
    // In a database, a table that is renamed out of the feed stays under its new name.
    assertThat(
            copies.tables().stream()
                .filter(name -> !name.contains("tmp_") && !name.startsWith("outside.")))
        .containsExactlyInAnyOrderElementsOf(names);
    verify().exits(0);
    feed.close();
  }

  /** A creation is cut after its name. */
  private List<String> sent() {
    return feed.messages().stream()
        .filter(message -> message.kind() != Message.Kind.WATERMARK)
        .map(
            message ->
                message.database()
                    + "."
                    + message.table()
                    + " "
                    + (message.kind() == Message.Kind.ROW
                        ? message.type() + " " + message.after()
                        : message.sql().replaceFirst("(?s)^(CREATE [^`]*\\S*).*", "$1")))
        .toList();
  }
}
