package io.tideline.e2e.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.e2e.Feed;
import io.tideline.e2e.LocalStack;
import java.io.IOException;
import java.net.URI;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.ExtendWith;

/** Two real clusters that feed each other. It sets their BDR roles, so no one else may use them. */
@EnabledIfSystemProperty(named = "tideline.it.peer.pd", matches = ".+")
@ExtendWith(LocalStack.Resolver.class)
class BdrConformanceIT {
  private static final int ROUNDS = 20;

  private final String database = "bdr_" + Long.toHexString(System.nanoTime());
  private final String orders = database + ".orders";
  private final String log = database + ".log";

  @Test
  void eachChangeCrossesOnceAndOnlyThePrimarysDdl(LocalStack stack) throws Exception {
    try (TargetServer primary = tidb("tideline.it.jdbc");
        TargetServer secondary = tidb("tideline.it.peer.jdbc")) {
      try (Feed forth = new Feed(stack, System.getProperty("tideline.it.pd"));
          Feed back = new Feed(stack, System.getProperty("tideline.it.peer.pd"))) {
        prepare(primary, "PRIMARY");
        prepare(secondary, "SECONDARY");
        start(forth, primary, secondary);
        start(back, secondary, primary);

        for (int round = 0; round < ROUNDS; round++) {
          write(primary, 2 * round);
          write(secondary, 2 * round + 1);
          if (round == ROUNDS / 2) {
            primary.run("ALTER TABLE " + orders + " ADD added INT DEFAULT 7");
          }
        }
        secondary.awaitConfirmed(forth, now(primary));
        primary.awaitConfirmed(back, now(secondary));
        // Each side now changes a row that the other one wrote.
        primary.run("UPDATE " + orders + " SET added = 8 WHERE id = 1");
        secondary.run("DELETE FROM " + orders + " WHERE id = 0");
        // The second pass would bring back whatever the first one has written.
        for (int pass = 0; pass < 2; pass++) {
          secondary.awaitConfirmed(forth, now(primary));
          primary.awaitConfirmed(back, now(secondary));
        }

        for (TargetServer side : List.of(primary, secondary)) {
          assertThat(
                  side.strings(
                      "SELECT CONCAT_WS(' ', id, n, added) FROM " + orders + " ORDER BY id"))
              .isEqualTo(
                  IntStream.range(1, 2 * ROUNDS)
                      .mapToObj(id -> id + (id == 1 ? " 1 8" : " 1 7"))
                      .toList());
          assertThat(side.strings("SELECT id FROM " + log + " ORDER BY id"))
              .isEqualTo(IntStream.range(0, 2 * ROUNDS).mapToObj(Integer::toString).toList());
        }
        for (Feed feed : List.of(forth, back)) {
          feed.await("the count of its rows", () -> feed.metric("rowsWritten") >= 3 * ROUNDS + 1);
          assertThat(feed.metric("rowsWritten")).isEqualTo(3 * ROUNDS + 1);
        }
      } finally {
        for (TargetServer side : List.of(primary, secondary)) {
          side.run("ADMIN UNSET BDR ROLE");
          side.dropDatabases(database);
        }
      }
    }
  }

  private void prepare(TargetServer side, String role) throws SQLException {
    side.run(
        "CREATE DATABASE " + database,
        "CREATE TABLE " + orders + " (id INT PRIMARY KEY, n INT)",
        "CREATE TABLE " + log + " (id INT)",
        "ADMIN SET BDR ROLE " + role);
  }

  private void start(Feed feed, TargetServer from, TargetServer to) throws Exception {
    feed.config("bdr-mode = true\nforce-replicate = true\nfilter.rules = ['" + database + ".*']")
        .sinkUri(to.sinkUri())
        .from(now(from))
        .flink("restart-strategy.type", "none")
        .start(1);
  }

  /** A row of the table without a key would double if it came back. */
  private void write(TargetServer side, int id) throws SQLException {
    side.run(
        "INSERT INTO " + orders + " (id, n) VALUES (" + id + ", 0)",
        "UPDATE " + orders + " SET n = n + 1 WHERE id = " + id,
        "INSERT INTO " + log + " VALUES (" + id + ")");
  }

  private static long now(TargetServer side) throws SQLException {
    try (Selected session = new Selected(side.connect())) {
      session.query("BEGIN");
      return Long.parseLong(session.query("SELECT @@tidb_current_ts").get(0).get(0));
    }
  }

  private static TargetServer tidb(String property) throws IOException, SQLException {
    URI address = URI.create(System.getProperty(property).substring("jdbc:".length()));
    return new TargetServer(address.getHost() + ":" + address.getPort());
  }
}
