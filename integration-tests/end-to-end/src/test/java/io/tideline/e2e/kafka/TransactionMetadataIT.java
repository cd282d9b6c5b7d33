package io.tideline.e2e.kafka;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.core.destination.Destination;
import io.tideline.job.config.FeedConfig;
import io.tideline.job.config.FeedOutput;
import io.tideline.ledger.CommittedChange;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.Transaction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.json.JsonConverter;
import org.junit.jupiter.api.Test;

/** A consumer puts transactions together from the rows and the transaction topic. */
class TransactionMetadataIT extends SinkTest {
  private final String topic = id + "-transactions";
  private final Map<Long, String> idsByCommitTs = new HashMap<>();

  @Test
  void everyTransactionIsAnnouncedOnceWithItsRowsThroughARescale() throws Exception {
    Table orders = notes("shop", "orders");
    Table items = notes("shop", "items");
    Table slow = notes("shop", "slow");
    cluster.begin().insert(orders, -1, "existing").commit();
    startTs = cluster.now();
    String uri = uri("protocol=debezium&send-ddl=false&transaction-topic=" + topic);
    submit(uri, "", "--startup=initial");
    commit(cluster.begin().insert(orders, 0, "a").insert(items, 0, "b").insert(items, 1, "c"));
    awaitConfirmed();

    // This holds the global checkpoint, so the savepoint has tallies that wait.
    Transaction open = cluster.begin().insert(slow, 0, "late").prewrite();
    Transaction large = cluster.begin().delete(items, 0).update(orders, 0, "note", "d");
    LongStream.range(1, 300).forEach(key -> large.insert(orders, key, "x".repeat(4000)));
    commit(large);
    for (int key = 2; key < 30; key++) {
      commit(cluster.begin().insert(items, key, "e").update(orders, key, "note", "f"));
    }
    stack.rest.await(job, "the rows", () -> read(id).size() == cluster.ledger().changes().size());
    assertThat(structs(topic)).hasSize(2);
    restoreFrom(stack.rest.stopWithSavepoint(job, dir));
    commit(open);
    flink.setString("parallelism.default", "3");
    submit(uri, "", "--startup=initial", "--target-ts=" + cluster.now());
    stack.rest.awaitState(job, "FINISHED");

    Map<String, Map<String, Long>> committed = committed();
    assertThat(announced()).containsExactlyEntriesOf(committed);
    Map<String, Map<String, List<Long>>> numbers = new HashMap<>();
    List<Struct> rows = structs(id);
    assertThat(rows).filteredOn(row -> row.get("transaction") == null).hasSize(1);
    for (Struct row : rows) {
      if (row.get("transaction") instanceof Struct block) {
        numbers
            .computeIfAbsent(block.getString("id"), first -> new HashMap<>())
            .computeIfAbsent(
                "shop." + row.getStruct("source").get("table"), first -> new ArrayList<>())
            .add(block.getInt64("data_collection_order"));
      }
    }
    assertThat(numbers.keySet()).isEqualTo(committed.keySet());
    committed.forEach(
        (transaction, tables) -> {
          assertThat(numbers.get(transaction).keySet()).isEqualTo(tables.keySet());
          tables.forEach(
              (table, count) ->
                  assertThat(numbers.get(transaction).get(table))
                      .isEqualTo(LongStream.rangeClosed(1, count).boxed().toList()));
        });
  }

  @Test
  void theTopicIsOneOfItsOwnAndStays() {
    Destination with = destination("&transaction-topic=" + topic);
    Destination without = destination("");

    assertThat(without.refusalOfChangeTo(with)).isNull();
    assertThat(with.refusalOfChangeTo(without)).contains("cannot be removed");
    assertThatThrownBy(() -> destination("&transaction-topic=" + id))
        .hasMessageContaining("carries nothing else");
  }

  private Destination destination(String more) {
    return FeedOutput.of(uri("protocol=debezium" + more), FeedConfig.defaults()).destination();
  }

  private void commit(Transaction transaction) {
    long commitTs = transaction.commit();
    idsByCommitTs.put(commitTs, transaction.startTs() + ":" + commitTs);
  }

  /** The ledger's rows by transaction, in commit order, and by table. */
  private Map<String, Map<String, Long>> committed() {
    Map<String, Map<String, Long>> counts = new LinkedHashMap<>();
    cluster.ledger().changes().stream()
        .filter(change -> change.commitTs() > startTs)
        .collect(
            groupingBy(
                CommittedChange::commitTs,
                TreeMap::new,
                groupingBy(change -> "shop." + change.table(), counting())))
        .forEach((commitTs, tables) -> counts.put(idsByCommitTs.get(commitTs), tables));
    return counts;
  }

  private Map<String, Map<String, Long>> announced() {
    Map<String, Map<String, Long>> counts = new LinkedHashMap<>();
    List<Struct> boundaries = structs(topic);
    for (int i = 0; i < boundaries.size(); i += 2) {
      Struct begin = boundaries.get(i);
      Struct end = boundaries.get(i + 1);
      assertThat(List.of(begin.get("status"), end.get("status"), begin.get("id")))
          .containsExactly("BEGIN", "END", end.get("id"));
      Map<String, Long> tables =
          end.<Struct>getArray("data_collections").stream()
              .collect(
                  toMap(
                      table -> table.getString("data_collection"),
                      table -> table.getInt64("event_count")));
      assertThat(end.getInt64("event_count"))
          .isEqualTo(tables.values().stream().mapToLong(Long::longValue).sum());
      assertThat(counts.put(end.getString("id"), tables)).isNull();
    }
    return counts;
  }

  private List<Struct> structs(String name) {
    try (JsonConverter converter = new JsonConverter()) {
      converter.configure(Map.of("schemas.enable", "true"), false);
      return read(name).stream()
          .peek(record -> ((Struct) converter.toConnectData(name, record.key()).value()).validate())
          .map(record -> (Struct) converter.toConnectData(name, record.value()).value())
          .peek(Struct::validate)
          .toList();
    }
  }
}
