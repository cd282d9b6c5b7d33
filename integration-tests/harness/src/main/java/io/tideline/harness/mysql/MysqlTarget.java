package io.tideline.harness.mysql;

import io.tideline.harness.destination.Cut;
import io.tideline.harness.destination.FeedTarget;
import io.tideline.harness.validate.ReplicaCheck;
import io.tideline.harness.validate.Requested;
import io.tideline.harness.validate.Scope;
import io.tideline.harness.validate.TableContents;
import io.tideline.harness.validate.Verdict;
import io.tideline.ledger.Ledger;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.function.Consumer;

/** One feed's databases on a MySQL server, under names that no one else's have, and its relay. */
final class MysqlTarget implements FeedTarget {
  private static final String FEEDS_OWN = "tideline_cdc";

  final MysqlRelay relay;
  private final MysqlLogin server;
  private final String query;
  private final String id;
  private final String prefix;
  private final Binlog.Position start;
  private final Consumer<MysqlTarget> closing;

  /**
   * @param query the end of the sink URI, from its question mark
   */
  MysqlTarget(MysqlLogin server, String query, String name, Consumer<MysqlTarget> closing)
      throws IOException, SQLException {
    this.server = server;
    this.query = query;
    this.closing = closing;
    String token = UUID.randomUUID().toString().substring(0, 8);
    id = name + "-" + token;
    prefix = "tideline_test_" + token + "_";
    List<Binlog.Position> files = Binlog.files(server);
    start = files.get(files.size() - 1);
    relay = new MysqlRelay(server);
  }

  @Override
  public String feedId() {
    return id;
  }

  @Override
  public String sinkUri() {
    return "mysql://" + server.userInfo() + "@" + relay.login() + "/" + query;
  }

  @Override
  public String databasePrefix() {
    return prefix;
  }

  @Override
  public Verdict judge(Ledger ledger, Scope scope, List<TableContents> tables) throws IOException {
    return ask(
        session ->
            ReplicaCheck.check(
                ledger,
                scope,
                tables,
                Binlog.read(server, start, prefix).transactions,
                tables(session)));
  }

  @Override
  public Verdict judgeSliced(
      Ledger ledger, Scope scope, Requested requested, List<TableContents> tables)
      throws IOException {
    return ask(
        session ->
            ReplicaCheck.checkSliced(
                ledger,
                scope,
                tables,
                Binlog.read(server, start, prefix).transactions,
                tables(session)));
  }

  @Override
  public List<String> history() throws IOException {
    return ask(session -> Binlog.read(server, start, prefix).lines);
  }

  /** Its rows in the feeds' own database. */
  @Override
  public List<String> bookkeeping() throws IOException {
    return ask(
        session -> {
          List<String> found = new ArrayList<>();
          for (String table : progressTables(session)) {
            Queries.rows(session, "SELECT * FROM " + table + " WHERE feed = ?", id)
                .forEach(row -> found.add(table + " " + row));
          }
          return found;
        });
  }

  @Override
  public Future<?> cut(Cut cut) {
    return relay.cut(cut);
  }

  /** Drops the feed's databases, and deletes its bookkeeping. */
  @Override
  public void close() throws IOException {
    closing.accept(this);
    relay.close();
    try (Connection session = server.connect()) {
      for (String database : databases(session)) {
        Queries.execute(session, "DROP DATABASE IF EXISTS " + Queries.quote(database));
      }
      for (String table : progressTables(session)) {
        Queries.execute(session, "DELETE FROM " + table + " WHERE feed = ?", id);
      }
    } catch (SQLException e) {
      throw new IOException(
          "Databases named %s* may be left on %s: %s".formatted(prefix, server, e.getMessage()), e);
    }
  }

  private List<TableContents> tables(Connection session) throws SQLException {
    List<TableContents> tables = new ArrayList<>();
    for (String database : databases(session)) {
      for (String table : Queries.column(session, "SHOW TABLES FROM " + Queries.quote(database))) {
        String name = Queries.quote(database) + "." + Queries.quote(table);
        tables.add(
            new TableContents(
                database,
                table,
                Queries.column(session, "SHOW COLUMNS FROM " + name),
                Queries.rows(session, "SELECT * FROM " + name)));
      }
    }
    return tables;
  }

  private List<String> databases(Connection session) throws SQLException {
    return Queries.column(session, "SHOW DATABASES").stream()
        .filter(name -> name.startsWith(prefix))
        .toList();
  }

  private static List<String> progressTables(Connection session) throws SQLException {
    return Queries.column(
            session,
            "SELECT table_name FROM information_schema.columns WHERE table_schema = ? AND column_name = 'feed'",
            FEEDS_OWN)
        .stream()
        .map(table -> FEEDS_OWN + "." + Queries.quote(table))
        .toList();
  }

  private interface Question<T> {
    T in(Connection session) throws IOException, SQLException;
  }

  private <T> T ask(Question<T> question) throws IOException {
    try (Connection session = server.connect()) {
      return question.in(session);
    } catch (SQLException e) {
      throw new IOException("Cannot read from " + server + ": " + e.getMessage(), e);
    }
  }
}
