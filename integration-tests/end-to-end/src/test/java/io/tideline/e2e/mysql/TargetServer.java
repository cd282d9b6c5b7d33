package io.tideline.e2e.mysql;

import io.tideline.e2e.Feed;
import io.tideline.harness.mysql.MysqlServer;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/** A server that feeds write to: a throwaway MySQL or MariaDB, or a TiDB that runs already. */
public final class TargetServer implements AutoCloseable {
  private final MysqlServer own;
  private final String address;
  private final String version;

  /**
   * @param name a server program, or the host and port of a TiDB whose root has no password
   */
  public TargetServer(String name, String... options) throws IOException, SQLException {
    own = name.matches(".*:\\d+") ? null : MysqlServer.start(Path.of(name), options);
    address = own == null ? name : own.login().toString();
    version = strings("SELECT VERSION()").get(0);
  }

  /** Those in {@code tideline.it.targets}, or else the one in {@code tideline.it.mysqld}. */
  public static List<String> names() {
    return List.of(
        System.getProperty("tideline.it.targets", MysqlServer.program().toString()).split(","));
  }

  public boolean isTidb() {
    return version.contains("TiDB");
  }

  public boolean isMariadb() {
    return version.contains("MariaDB");
  }

  public String address() {
    return address;
  }

  public String sinkUri() {
    return own == null ? "tidb://root@" + address + "/" : own.sinkUri();
  }

  public Connection connect() throws SQLException {
    return own == null
        ? DriverManager.getConnection("jdbc:mariadb://" + address + "/", "root", "")
        : own.connect();
  }

  public void run(String... statements) throws SQLException {
    try (Connection session = connect();
        Statement statement = session.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }

  /** The first column of each row. */
  public List<String> strings(String query) throws SQLException {
    try (Selected selected = new Selected(connect())) {
      return selected.query(query).stream().map(row -> row.get(0)).toList();
    }
  }

  /** Waits until the feed's row here says that all changes up to a timestamp have arrived. */
  public void awaitConfirmed(Feed feed, long ts) throws SQLException {
    try (Selected selected = new Selected(connect())) {
      String query =
          "SELECT 1 FROM tideline_cdc.feeds WHERE feed = '%s' AND confirmed_ts >= %d"
              .formatted(feed.id, ts);
      feed.await("all changes in " + this, () -> !selected.query(query).isEmpty());
    }
  }

  public void dropDatabases(String prefix) throws SQLException {
    for (String database : strings("SHOW DATABASES LIKE '" + prefix + "%'")) {
      run("SET foreign_key_checks = 0", "DROP DATABASE `" + database + "`");
    }
  }

  @Override
  public String toString() {
    return version;
  }

  @Override
  public void close() throws IOException {
    if (own != null) {
      own.close();
    }
  }
}
