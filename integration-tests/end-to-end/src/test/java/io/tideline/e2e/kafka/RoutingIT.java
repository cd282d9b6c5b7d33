package io.tideline.e2e.kafka;

import static io.tideline.simulator.types.Columns.bigint;
import static io.tideline.simulator.types.Columns.integer;
import static io.tideline.simulator.types.Columns.varchar;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.tideline.core.settings.BadInputException;
import io.tideline.harness.validate.TopicReader;
import io.tideline.simulator.tidb.Alteration;
import io.tideline.simulator.tidb.Rename;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.TableSpec;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.CRC32;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.xerial.snappy.Snappy;

/** Dispatchers, selectors, event filters and large messages, as TiCDC's users configure them. */
class RoutingIT extends SinkTest {
  private static final String CANAL =
      "protocol=canal-json&enable-tidb-extension=true&partition-num=4";

  @Test
  void theTopicOfATableThatHasLostItsKeyGoesOnGettingWatermarks() throws Exception {
    Table table = cluster.createTable("shop", "t", bigint("id").notNull());
    table.ddl().alter(Alteration.addPrimaryKey("id")).finish();
    startTs = cluster.now();
    submit(uri(CANAL), "sink.dispatchers = [{matcher = ['shop.t'], topic = '$ID-{table}'}]");
    awaitConfirmed();

    try (TopicReader reader = new TopicReader(brokers(), id + "-t")) {
      for (int row = 0; row < 4; row++) {
        if (row == 1) {
          table.ddl().alter(Alteration.dropPrimaryKey()).finish();
        }
        long ts = cluster.begin().insert(table, row).commit();
        stack.rest.await(
            job, "a watermark", () -> reader.poll() != null && reader.watermark() >= ts);
      }
      assertThat(reader.readToEnd()).filteredOn(m -> m.type().equals("INSERT")).hasSize(4);
    }
  }

  @Test
  void tablesGoToTheirTopicsWithTheirDdlAndWatermarks() throws Exception {
    notes("test", "quiet");
    startTs = cluster.now();
    try (Admin admin = admin()) {
      admin.createTopics(List.of(new NewTopic(id + "-load", 7, (short) 1))).all().get();
    }
    Table cafe = notes("test", "Café");
    Table other = notes("test", "other");
    Table load = notes("workload", "t");
    Table plain = notes("shop", "plain");
    List.of(cafe, other, load, plain)
        .forEach(table -> cluster.begin().insert(table, 1, "a").commit());
    cafe.rename("test", "bar");
    cluster.begin().insert(cafe, 2, "b").commit();
    cluster
        .ddl()
        .renameTables(new Rename(cafe, "test", "x"), new Rename(other, "test", "y"))
        .finish();

    long end =
        sendAll(
            CANAL,
            """
        [sink]
        dispatchers = [
          {matcher = ['workload.*'], topic = "$ID-load"},
          {matcher = ['TEST.*'], topic = "$ID-{schema}_{table}"},
        ]
        """);

    assertThat(events(id + "-test_Caf_"))
        .containsExactlyInAnyOrder("CREATE Café", "INSERT Café", "RENAME bar");
    assertThat(events(id + "-test_bar")).containsExactlyInAnyOrder("INSERT bar", "RENAME x");
    assertThat(events(id + "-test_other"))
        .containsExactlyInAnyOrder("CREATE other", "INSERT other", "RENAME x");
    assertThat(events(id + "-load")).containsExactlyInAnyOrder("CREATE t", "INSERT t");
    assertThat(events(id))
        .contains("CREATE plain", "INSERT plain")
        .allMatch(event -> event.endsWith("plain") || event.equals("QUERY "));
    assertThat(rows(id + "-load"))
        .singleElement()
        .matches(row -> row.partition() == crc("workloadt") % 7);
    Map.of("", 4, "-load", 7, "-test_quiet", 4, "-test_x", 4)
        .forEach(
            (suffix, partitions) -> {
              Map<Integer, Long> last = new TreeMap<>();
              read(id + suffix)
                  .forEach(
                      record ->
                          last.put(
                              record.partition(),
                              json(record.value()).at("/_tidb/watermarkTs").asLong()));
              assertThat(last.values()).as(suffix).hasSize(partitions).containsOnly(end);
            });
  }

  @Test
  void rowsGoToTicdcsPartitionsWithTheSelectedColumnsAndEvents() throws Exception {
    List<Table> tables = new ArrayList<>();
    for (String name : List.of("key", "index", "columns", "ts")) {
      tables.add(
          cluster.createTable(
              TableSpec.table("d", name, bigint("id").primaryKey(), integer("A"), varchar("b", 9))
                  .uniqueIndex("idx_a", "A")));
    }
    Table filtered = notes("f", "t1");
    for (int key = 0; key < 12; key++) {
      for (Table table : tables) {
        cluster.begin().insert(table, key, key == 3 ? null : 100 + key, "é" + key).commit();
      }
    }
    tables.forEach(table -> cluster.begin().delete(table, 5).commit());
    cluster.begin().insert(filtered, 1, "a").insert(filtered, 2, "b").commit();
    cluster.begin().delete(filtered, 1).commit();
    filtered.addColumn(integer("more"));
    cluster.begin().update(filtered, 2, "more", 7).commit();
    filtered.truncate();
    filtered.rename("f", "t2");
    filtered.dropColumn("more");
    filtered.drop();

    sendAll(
        CANAL,
        """
        [sink]
        dispatchers = [
          {matcher = ['d.key'], partition = "index-value"},
          {matcher = ['d.index'], partition = "index-value", index = "IDX_A"},
          {matcher = ['d.columns'], partition = "columns", columns = ['a', 'b']},
          {matcher = ['d.*'], dispatcher = "ts"},
          {matcher = ['f.*'], topic = "$ID-f"},
        ]
        column-selectors = [{matcher = ['d.key'], columns = ['id', 'b']}, {matcher = ['d.*', '!d.columns'], columns = ['*', '!B']}]
        [[filter.event-filters]]
        matcher = ["f.t1"]
        ignore-event = ["delete", "alter table"]
        [[filter.event-filters]]
        matcher = ["f.*"]
        ignore-sql = ["^drop"]
        """);

    assertThat(rows(id))
        .hasSize(4 * 13)
        .allSatisfy(
            record -> {
              JsonNode message = json(record.value());
              JsonNode row = message.at("/data/0");
              String table = message.get("table").asText();
              long hash = crc("d" + table);
              long a = row.path("A").isTextual() ? crc("A" + row.get("A").asText()) : 0;
              long expected =
                  switch (table) {
                    case "key" -> hash ^ crc("id" + row.get("id").asText());
                    case "index" -> hash ^ a;
                    case "columns" -> hash ^ a ^ crc("b" + row.get("b").asText());
                    default -> message.at("/_tidb/commitTs").asLong();
                  };
              assertThat(record.partition()).isEqualTo(expected % 4);
              List<String> columns =
                  Map.of("key", List.of("id", "b"), "columns", List.of("id", "A", "b"))
                      .getOrDefault(table, List.of("id", "A"));
              List.of(row, message.get("sqlType"), message.get("mysqlType"))
                  .forEach(
                      part ->
                          assertThat(part.fieldNames())
                              .toIterable()
                              .containsExactlyElementsOf(columns));
            });
    assertThat(events(id + "-f"))
        .containsExactlyInAnyOrder(
            "CREATE t1", "INSERT t1", "INSERT t1", "UPDATE t1", "TRUNCATE t1", "ALTER t2");
    assertThat(rows(id + "-f"))
        .last()
        .matches(row -> json(row.value()).at("/data/0/more").asText().equals("7"));
  }

  @Test
  void filtersJudgeAnUpdateOfAUniqueKeyBeforeItIsSplit() throws Exception {
    for (String ignored : List.of("insert", "update", "delete")) {
      Table member =
          cluster.createTable(
              TableSpec.table(
                      ignored, "member", bigint("id").primaryKey(), varchar("v", 10).notNull())
                  .uniqueIndex("v", "v"));
      Table locker =
          cluster.createTable(
              TableSpec.table(ignored, "locker", bigint("id").notNull(), varchar("v", 10))
                  .primaryKey("id")
                  .nonClustered());
      cluster.begin().insert(member, 1, "owl").insert(locker, 1, "low").commit();
      cluster.begin().update(member, 1, "v", "lark").update(locker, 1, "id", 2).commit();
      cluster.begin().delete(member, 1).delete(locker, 2).commit();
    }

    sendAll(
        CANAL,
        """
        filter.event-filters = [
          {matcher = ['insert.*'], ignore-event = ['insert']},
          {matcher = ['update.*'], ignore-event = ['update']},
          {matcher = ['delete.*'], ignore-event = ['delete']},
        ]
        """);

    Map<String, String> sent = new TreeMap<>();
    for (ConsumerRecord<byte[], byte[]> record : rows(id)) {
      JsonNode message = json(record.value());
      sent.merge(
          message.get("database").asText() + " " + message.get("table").asText(),
          (message.get("type").asText().equals("INSERT") ? "+" : "-")
              + message.at("/data/0/id").asText()
              + message.at("/data/0/v").asText(),
          (earlier, next) -> earlier + " " + next);
    }
    assertThat(sent)
        .isEqualTo(
            Map.of(
                "insert member", "-1owl +1lark -1lark",
                "update member", "+1owl -1lark",
                "delete member", "+1owl -1owl +1lark",
                "insert locker", "-1low +2low -2low",
                "update locker", "+1low -2low",
                "delete locker", "+1low -1low +2low"));
  }

  @Test
  void aTableThatTheRulesDoNotFitIsRefusedAtTheStartOrEndsTheFeed() throws Exception {
    notes("shop", "early");
    startTs = cluster.now();
    assertThatThrownBy(
            () ->
                submit(
                    uri(CANAL),
                    "sink.column-selectors = [{matcher = ['*.*'], columns = ['note']}]"))
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll("`shop`.`early`", "keeps neither the primary key");
    assertThat(cluster.gc().servicePoints().keySet()).noneMatch(name -> name.contains(id));

    submit(
        uri(CANAL),
        "sink.dispatchers = [{matcher = ['*.late'], partition = 'index-value', index = 'gone'}]");
    cluster.begin().insert(notes("shop", "late"), 1, "a").commit();

    assertThat(awaitFailureAtOnce()).contains("`shop`.`late`", "the unique index gone");
  }

  @Test
  void aLargeRowLeavesAClaimCheck() throws Exception {
    Table table = everyType();

    sendAll(
        CANAL + "&max-message-bytes=1500",
        """
        [sink.kafka-config.large-message-handle]
        large-message-handle-compression = "snappy"
        large-message-handle-option = "claim-check"
        claim-check-storage-uri = "%s"
        """
            .formatted(dir.resolve("claims").toUri()));

    List<Change> changes = new ArrayList<>();
    int claims = 0;
    for (ConsumerRecord<byte[], byte[]> record : read(id)) {
      assertThat(record.value().length).isLessThan(1500);
      JsonNode message = json(Snappy.uncompress(record.value()));
      if (message.at("/_tidb/claimCheckLocation").isTextual()) {
        claims++;
        assertThat(message.at("/data/0").fieldNames()).toIterable().containsExactly("id");
        JsonNode stored =
            json(
                Files.readAllBytes(
                    Path.of(URI.create(message.at("/_tidb/claimCheckLocation").asText()))));
        message = json(Snappy.uncompress(stored.get("value").binaryValue()));
      }
      if (message.get("data").isArray()) {
        boolean delete = message.get("type").asText().equals("DELETE");
        changes.add(
            new Change(
                message.at("/_tidb/commitTs").asLong(),
                image(message.get(delete ? "data" : "old")),
                delete ? null : image(message.get("data"))));
      }
    }
    assertThat(claims).isBetween(10, changes.size() - 10);
    assertThat(changes)
        .containsExactlyInAnyOrderElementsOf(expected(table, (column, text) -> text));
  }

  @SuppressWarnings("unchecked")
  private static Map<String, Object> image(JsonNode rows) {
    return rows.isNull() ? null : JSON.convertValue(rows.get(0), Map.class);
  }

  private List<String> events(String topic) {
    return read(topic).stream()
        .map(record -> json(record.value()))
        .map(message -> message.get("type").asText() + " " + message.get("table").asText())
        .filter(event -> !event.startsWith("TIDB_WATERMARK"))
        .toList();
  }

  private List<ConsumerRecord<byte[], byte[]>> rows(String topic) {
    return read(topic).stream()
        .filter(record -> json(record.value()).get("data").isArray())
        .toList();
  }

  private static long crc(String text) {
    CRC32 crc = new CRC32();
    crc.update(text.getBytes(UTF_8));
    return crc.getValue();
  }
}
