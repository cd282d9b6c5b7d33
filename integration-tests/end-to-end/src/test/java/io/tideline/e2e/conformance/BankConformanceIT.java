package io.tideline.e2e.conformance;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.e2e.Feed;
import io.tideline.harness.validate.Message;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/**
 * Writers that contend on a real cluster, while the feed takes its snapshot, fails and rescales.
 */
@EnabledIfSystemProperty(named = "tideline.it.pd", matches = ".+")
class BankConformanceIT extends ScenarioTest {
  private static final int ACCOUNTS = 3_000;
  private static final int WRITERS = 4;

  private volatile boolean closing;

  @Test
  void theTotalHoldsAtEveryWatermarkAndTheEndEqualsSelect() throws Exception {
    ExecutorService writers = Executors.newFixedThreadPool(WRITERS);
    try (Sql sql = session()) {
      sql.run("CREATE TABLE accounts (id INT PRIMARY KEY, balance BIGINT, padding VARCHAR(400))");
      sql.run(
          "INSERT INTO accounts VALUES "
              + IntStream.range(0, ACCOUNTS)
                  .mapToObj(id -> "(" + id + ", 100, REPEAT('x', " + id % 400 + "))")
                  .collect(joining(",")));
      sql.run("SPLIT TABLE accounts BY (10), (1000), (2000)");
      List<Future<Integer>> transfers =
          IntStream.range(0, WRITERS)
              .mapToObj(seed -> writers.submit(() -> transfer(seed)))
              .toList();

      Feed feed = scenario.feed.flags("--startup=initial");
      feed.start(2);
      for (int round = 0; round < Integer.getInteger("tideline.it.rounds", 2); round++) {
        scenario.catchUp();
        sql.run("SPLIT TABLE accounts BY (" + (20 + round) + ")");
        feed.failTasks();
        sql.run("ALTER TABLE accounts COMMENT 'round " + round + "'");
        scenario.catchUp();
        feed.restore(feed.stopWithSavepoint(), 1 + round % 3);
      }
      closing = true;
      for (Future<Integer> done : transfers) {
        assertThat(done.get()).isPositive();
      }
      // Pipelined DML flushes its rows to TiKV before it commits.
      sql.run("SET tidb_dml_type = 'bulk'");
      sql.run("UPDATE accounts SET padding = CONCAT('y', padding)");
      assertThat(sql.value("SELECT @@tidb_last_txn_info")).contains("\"pipelined\":true");
      scenario.catchUp();

      assertThat(replay(feed.messages()).values().stream().map(row -> List.copyOf(row.values())))
          .containsExactlyInAnyOrderElementsOf(sql.rows("SELECT * FROM accounts"));
    } finally {
      closing = true;
      writers.shutdown();
    }
  }

  /** Half of all transfers touch the first few accounts. Returns how many were committed. */
  private int transfer(int seed) throws Exception {
    Random random = new Random(seed);
    int committed = 0;
    try (Sql sql = session()) {
      while (!closing) {
        try {
          sql.run(
              "SET tidb_enable_async_commit = %s, tidb_enable_1pc = %s"
                  .formatted(random.nextBoolean(), random.nextBoolean()));
          sql.run(random.nextBoolean() ? "BEGIN PESSIMISTIC" : "BEGIN OPTIMISTIC");
          sql.run(
              "UPDATE accounts SET balance = balance - 1 WHERE id = "
                  + random.nextInt(random.nextBoolean() ? 5 : ACCOUNTS));
          sql.run(
              "UPDATE accounts SET balance = balance + 1 WHERE id = " + random.nextInt(ACCOUNTS));
          sql.run("COMMIT");
          committed++;
        } catch (IllegalStateException conflict) {
          sql.run("ROLLBACK");
        }
      }
    }
    return committed;
  }

  private static Map<String, Map<String, String>> replay(List<Message> messages) {
    List<Message> byTs = new ArrayList<>(messages);
    byTs.sort(
        Comparator.comparingLong(Message::commitTs)
            .thenComparing(message -> message.kind() == Message.Kind.WATERMARK));
    Map<String, Map<String, String>> accounts = new HashMap<>();
    for (Message message : byTs) {
      if (message.kind() == Message.Kind.ROW) {
        assertThat(accounts.put(message.after().get("id"), message.after()))
            .as(message.raw())
            .isEqualTo(message.before());
      } else if (message.kind() == Message.Kind.WATERMARK) {
        assertThat(
                accounts.values().stream()
                    .mapToLong(row -> Long.parseLong(row.get("balance")))
                    .sum())
            .as("the total at %d", message.commitTs())
            .isEqualTo(100L * ACCOUNTS);
      }
    }
    return accounts;
  }

  private Sql session() throws Exception {
    Sql sql = new Sql(System.getProperty("tideline.it.jdbc"));
    sql.run("USE " + db.name());
    return sql;
  }
}
