package io.tideline.e2e.kafka;

import static io.tideline.simulator.types.Columns.bigint;
import static io.tideline.simulator.types.Columns.blob;
import static io.tideline.simulator.types.Columns.integer;
import static io.tideline.simulator.types.Columns.varchar;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tideline.e2e.kafka.SimpleConsumer.RowChange;
import io.tideline.ledger.CommittedChange;
import io.tideline.simulator.encoding.RowFormat;
import io.tideline.simulator.tidb.Alteration;
import io.tideline.simulator.tidb.DdlJob;
import io.tideline.simulator.tidb.Rename;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.TableSpec;
import io.tideline.simulator.tidb.Transaction;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import net.jpountz.lz4.LZ4FrameInputStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SimpleIT extends SinkTest {
  private static final String CHECKED =
      """
      [integrity]
      integrity-check-level = "correctness"
      corruption-handle-level = "error"
      """;

  private static final String CONFIG =
      "time-zone = 'Asia/Kolkata'\n"
          + CHECKED
          + """
      [sink]
      send-bootstrap-interval-in-sec = 5
      send-bootstrap-in-msg-count = 100
      send-all-bootstrap-at-start = true
      dispatchers = [
        {matcher = ['shop.moved'], topic = "$ID-other"},
        {matcher = ['*.*'], partition = "index-value"}]
      """;

  @ParameterizedTest
  @ValueSource(strings = {"json", "avro"})
  void aConsumerThatJoinsAnywhereReadsEveryRowAndRebuildsTheTables(String encoding)
      throws Exception {
    Table wide = everyType();
    Table live = filled(notes("shop", "live"));
    Table next =
        filled(
            cluster.createTable(
                "shop", "next", bigint("id").primaryKey(), varchar("note", 20), integer("n")));
    Table leaving = filled(notes("shop", "leaving"));
    Table emptied = filled(notes("shop", "emptied"));
    Table dropped = filled(notes("shop", "dropped"));
    List<Table> noted = List.of(live, next, leaving, emptied, dropped);
    notes("shop", "quiet");
    startTs = cluster.now();
    List<RowChange> expected = new ArrayList<>();
    contents()
        .forEach(
            (table, rows) ->
                rows.forEach(row -> expected.add(new RowChange(table, startTs, null, row))));

    String uri = uri("protocol=simple&partition-num=2&encoding-format=" + encoding);
    submit(uri, CONFIG, "--startup=initial");
    noted.forEach(table -> rewrite(table, "note", "first"));
    // Each step has a schema version of its own, and only one of them has a DDL message.
    DdlJob adding = live.ddl().alter(Alteration.addColumnFirst(integer("added").defaultValue(7)));
    while (!adding.isDone()) {
      cluster.begin().update(live, 1, "note", "step " + adding.step()).commit();
    }
    awaitConfirmed();
    restoreFrom(stack.rest.stopWithSavepoint(job, stack.dir.resolve("savepoints")));

    // A consumer that has joined by now sees every row at least once.
    long lastJoin = cluster.now();
    rewrite(wide, "c_int", 12345);
    noted.forEach(table -> rewrite(table, "note", "second"));
    cluster.begin().delete(wide, 9).commit();
    next.addColumn(integer("later").defaultValue(3));
    cluster
        .ddl()
        .renameTables(
            new Rename(live, "shop", "spare"),
            new Rename(next, "shop", "live"),
            new Rename(live, "shop", "next"))
        .finish();
    leaving.rename("shop", "moved");
    emptied.truncate();
    noted.forEach(
        table -> cluster.begin().insert(table, Map.of("id", 50, "note", "last")).commit());
    dropped.drop();
    long end = cluster.now();
    flink.setString("parallelism.default", "3");
    submit(uri, CONFIG, "--startup=initial", "--target-ts=" + end);
    stack.rest.awaitState(job, "FINISHED");

    for (CommittedChange change : cluster.ledger().changes()) {
      if (change.commitTs() > startTs) {
        expected.add(
            new RowChange(
                change.database() + "." + change.table(),
                change.commitTs(),
                values(change.before()),
                values(change.after())));
      }
    }
    List<List<JsonNode>> partitions = new ArrayList<>(partitionsOf(id, encoding, false));
    assertThat(partitions)
        .hasSize(2)
        .allSatisfy(
            messages ->
                assertThat(messages)
                    .filteredOn(
                        message -> message.at("/tableSchema/table").asText().equals("quiet"))
                    .as("one bootstrap for each start")
                    .hasSize(2));
    partitions.addAll(partitionsOf(id + "-other", encoding, false));
    assertThat(partitions)
        .allSatisfy(
            messages -> {
              assertThat(messages.get(messages.size() - 1).get("type").asText())
                  .isEqualTo("WATERMARK");
              assertThat(messages.get(messages.size() - 1).get("commitTs").asLong()).isEqualTo(end);
            });

    SimpleConsumer whole = new SimpleConsumer();
    partitions.forEach(whole::readPartition);
    assertThat(whole.rowsThatWaited).isZero();
    assertThat(whole.checksumsVerified).isGreaterThan(50);
    assertThat(whole.changes).containsExactlyInAnyOrderElementsOf(expected);
    assertThat(whole.rebuild()).isEqualTo(contents());

    int waited = 0;
    for (long join : expected.stream().map(RowChange::commitTs).distinct().toList()) {
      SimpleConsumer late = new SimpleConsumer();
      // It starts at the first message of that commit or a later one, and so misses its bootstrap.
      partitions.forEach(
          messages ->
              late.readPartition(
                  messages.stream()
                      .dropWhile(message -> message.path("commitTs").asLong() < join)
                      .toList()));
      assertThat(late.unread).as("joining at %d", join).isEmpty();
      assertThat(late.changes)
          .containsAll(expected.stream().filter(change -> change.commitTs() >= join).toList());
      if (join <= lastJoin) {
        assertThat(late.rebuild()).as("joining at %d", join).isEqualTo(contents());
      }
      waited += late.rowsThatWaited;
    }
    assertThat(waited).isPositive();
  }

  @Test
  void withoutBootstrapsTheDdlBringsTheSchemaAndALargeRowIsItsKey() throws Exception {
    Table files =
        cluster.createTable(
            TableSpec.table("shop", "files", bigint("id").primaryKey(), blob("content"))
                .partitionByRange("id", 10, TableSpec.MAXVALUE));
    byte[] noise = new byte[20_000];
    new Random(1).nextBytes(noise);
    cluster.begin().insert(files, 1, new byte[] {'x'}).insert(files, 11, noise).commit();
    sendAll(
        "protocol=simple&encoding-format=avro&partition-num=1&max-message-bytes=15000",
        CHECKED
            + """
        [sink]
        send-bootstrap-interval-in-sec = 0
        send-bootstrap-in-msg-count = 0
        [sink.kafka-config.large-message-handle]
        large-message-handle-option = "handle-key-only"
        large-message-handle-compression = "lz4"
        """);

    List<JsonNode> messages = partitionsOf(id, "avro", true).get(0);
    SimpleConsumer consumer = new SimpleConsumer();
    consumer.readPartition(messages);
    assertThat(consumer.changes)
        .map(RowChange::after)
        .containsExactly(Map.of("id", "1", "content", "x"), Map.of("id", "11"));
    assertThat(messages).map(message -> message.get("type").asText()).doesNotContain("BOOTSTRAP");
    assertThat(messages)
        .filteredOn(message -> message.has("data"))
        .map(row -> row.get("tableID") + " " + row.path("handleKeyOnly").asBoolean())
        .containsExactly(
            files.physicalIds().get(0) + " false", files.physicalIds().get(1) + " true");
  }

  private Table filled(Table table) {
    table.useRowFormat(RowFormat.V2_WITH_CHECKSUM);
    Transaction transaction = cluster.begin();
    for (int key = 1; key <= 5; key++) {
      transaction.insert(table, Map.of("id", key, "note", table.name()));
    }
    transaction.commit();
    return table;
  }

  private void rewrite(Table table, String column, Object value) {
    Transaction transaction = cluster.begin();
    table.keys().forEach(key -> transaction.update(table, key, column, value));
    transaction.commit();
  }

  /** The rows of each table that has any. */
  private Map<String, Set<Map<String, Object>>> contents() {
    Map<String, Set<Map<String, Object>>> contents = new HashMap<>();
    for (Table table : cluster.tables()) {
      for (Map<String, String> row : table.rows()) {
        contents
            .computeIfAbsent(table.database() + "." + table.name(), unused -> new HashSet<>())
            .add(values(row));
      }
    }
    return contents;
  }

  private static Map<String, Object> values(Map<String, String> row) {
    if (row == null) {
      return null;
    }
    Map<String, Object> values = new HashMap<>(row);
    values.computeIfPresent("c_float", (name, text) -> Float.valueOf((String) text));
    values.computeIfPresent("c_double", (name, text) -> Double.valueOf((String) text));
    return values;
  }

  private List<List<JsonNode>> partitionsOf(String topic, String encoding, boolean lz4)
      throws IOException {
    Map<Integer, List<JsonNode>> partitions = new TreeMap<>();
    for (ConsumerRecord<byte[], byte[]> record : read(topic)) {
      assertThat(record.key()).isNull();
      byte[] value = record.value();
      if (lz4) {
        try (InputStream in = new LZ4FrameInputStream(new ByteArrayInputStream(value))) {
          value = in.readAllBytes();
        }
      }
      partitions
          .computeIfAbsent(record.partition(), unused -> new ArrayList<>())
          .add(encoding.equals("avro") ? SimpleAvro.read(value) : json(value));
    }
    return List.copyOf(partitions.values());
  }
}
