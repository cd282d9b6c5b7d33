package io.tideline.e2e;

import static io.tideline.simulator.types.Columns.bigint;
import static io.tideline.simulator.types.Columns.datetime;
import static io.tideline.simulator.types.Columns.ofEveryType;
import static io.tideline.simulator.types.Columns.timestamp;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.validate.Message;
import io.tideline.simulator.encoding.RowFormat;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.TableSpec;
import io.tideline.simulator.types.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TimeZone;
import org.junit.jupiter.api.Test;

class ValuesIT extends SimulatedFeedTest {
  @Test
  void aSnapshotGivesTheMessagesThatTheStreamGaveInAnotherZoneAndLocale() throws Exception {
    List<Column> columns = new ArrayList<>(ofEveryType());
    columns.add(0, bigint("ID").primaryKey());
    Table table = cluster.createTable(TableSpec.table("shop", "ITEMS", columns));
    start(1);
    Random random = new Random(12);
    for (int id = 0; id < 150; id++) {
      Map<String, Object> row = table.randomRow(random);
      row.put("ID", id);
      cluster
          .begin()
          .insert(table.useRowFormat(List.of(RowFormat.values()).get(id % 3)), row)
          .commit();
    }
    assertDelivered();

    Locale locale = Locale.getDefault();
    TimeZone zone = TimeZone.getDefault();
    try (Feed snapshot = new Feed(stack, cluster.pdAddresses())) {
      Locale.setDefault(Locale.forLanguageTag("tr-TR"));
      TimeZone.setDefault(TimeZone.getTimeZone("Pacific/Chatham"));
      snapshot.config("filter.rules = ['shop.items']").flags("--startup=snapshot").start(2);
      stack.rest.awaitState(snapshot.job(), "FINISHED");

      assertThat(withoutTimes(snapshot.rows()))
          .containsExactlyInAnyOrderElementsOf(withoutTimes(feed.rows()));
    } finally {
      Locale.setDefault(locale);
      TimeZone.setDefault(zone);
    }
  }

  @Test
  void theOutputZoneMovesTimestampsAlone() throws Exception {
    Table table =
        cluster.createTable(
            "shop", "t", bigint("id").primaryKey(), timestamp("at", 3), datetime("wall", 0));
    cluster.begin().insert(table, 1, "2026-03-29 00:59:59.999", "2026-03-29 00:59:59").commit();
    table.addColumn(timestamp("added", 0).defaultValue("2025-12-31 23:30:00"));
    feed.config("time-zone = 'Europe/Berlin'").start(1);
    cluster.begin().insert(table, 2, "2026-03-29 01:00:00", null, "0000-00-00 00:00:00").commit();

    feed.awaitWatermark(cluster.now());

    assertThat(feed.rows())
        .extracting(row -> row.after().values().toString())
        .containsExactly(
            "[1, 2026-03-29 01:59:59.999, 2026-03-29 00:59:59, 2026-01-01 00:30:00]",
            "[2, 2026-03-29 03:00:00.000, null, 0000-00-00 00:00:00]");
  }

  private static List<String> withoutTimes(List<Message> rows) {
    return rows.stream().map(row -> row.raw().replaceAll("\"(es|ts|commitTs)\":\\d+", "")).toList();
  }
}
