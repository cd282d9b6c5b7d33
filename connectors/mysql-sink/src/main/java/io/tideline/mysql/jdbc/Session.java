package io.tideline.mysql.jdbc;

import io.tideline.mysql.config.MysqlSettings;
import java.io.IOException;
import java.net.Socket;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;

/** One connection to the target, set up so that values arrive exactly or not at all. */
public final class Session implements AutoCloseable {
  /** Reads the current row of a result. */
  public interface Reader<T> {
    T read(ResultSet row) throws SQLException;
  }

  /** Takes the current row of a result. */
  public interface Visitor {
    void visit(ResultSet row) throws SQLException;
  }

  /** Zero dates and a zero in an AUTO_INCREMENT column are values like any other. */
  private static final String LAX_MODE =
      "NO_ENGINE_SUBSTITUTION,NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES";

  private static final String STRICT_MODE = LAX_MODE + ",STRICT_ALL_TABLES";

  /** So long the transaction of a writer whose machine has died keeps its locks. */
  private static final int IDLE_SECONDS = 120;

  private final Connection connection;
  private final Socket socket = Objects.requireNonNull(KeptSockets.take());
  private final Server server;

  private Session(Connection connection) throws SQLException {
    this.connection = connection;
    server =
        query(
                "SELECT VERSION(), @@max_allowed_packet",
                row -> Server.of(row.getString(1), row.getLong(2)))
            .get(0);
    execute(
        "SET sql_mode = '%s', time_zone = '+00:00', foreign_key_checks = 0, wait_timeout = %d"
            .formatted(mode(true), IDLE_SECONDS));
    execute("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED");
    if (server.isTidb()) {
      // The write source keeps these rows out of a feed in bdr-mode that runs the other way.
      execute(
          "SET allow_auto_random_explicit_insert = 1, tidb_allow_remove_auto_inc = 1, tidb_placement_mode = 'ignore', tidb_enable_external_ts_read = OFF, tidb_cdc_write_source = 1");
    } else if (!strings("SHOW VARIABLES LIKE 'restrict_fk_on_non_standard_key'").isEmpty()) {
      execute("SET restrict_fk_on_non_standard_key = OFF");
    }
  }

  /**
   * @param readTimeout zero for none
   */
  public static Session open(MysqlSettings.Access access, Duration readTimeout)
      throws SQLException {
    Connection connection = Connector.connect(access, readTimeout);
    try {
      return new Session(connection);
    } catch (SQLException e) {
      connection.close();
      throw e;
    }
  }

  public Server server() {
    return server;
  }

  /**
   * @param locking whether TiDB must lock rows as it meets them, as MySQL always does
   */
  public void begin(boolean locking) throws SQLException {
    execute(!server.isTidb() ? "BEGIN" : locking ? "BEGIN PESSIMISTIC" : "BEGIN OPTIMISTIC");
  }

  public void commit() throws SQLException {
    execute("COMMIT");
  }

  public void setStrict(boolean strict) throws SQLException {
    execute("SET sql_mode = '" + mode(strict) + "'");
  }

  /** Sends the text as it is, and returns the number of rows that it found. */
  public long execute(String sql) throws SQLException {
    try (java.sql.Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      statement.execute(sql);
      return statement.getLargeUpdateCount();
    }
  }

  /** Returns the number of rows that it found. */
  public long update(String sql, Object... values) throws SQLException {
    try (PreparedStatement statement = prepare(sql, values)) {
      return statement.executeLargeUpdate();
    }
  }

  /**
   * @param head all before {@code VALUES}
   */
  public void insert(String head, List<List<Object>> rows) throws SQLException {
    for (int from = 0; from < rows.size(); from += 256) {
      List<List<Object>> some = rows.subList(from, Math.min(rows.size(), from + 256));
      String tuple = "(?" + ",?".repeat(some.get(0).size() - 1) + ")";
      update(
          head + " VALUES " + String.join(",", Collections.nCopies(some.size(), tuple)),
          some.stream().flatMap(List::stream).toArray());
    }
  }

  public <T> List<T> query(String sql, Reader<T> reader, Object... values) throws SQLException {
    List<T> all = new ArrayList<>();
    forEach(sql, row -> all.add(reader.read(row)), values);
    return all;
  }

  /** The first column of each row. */
  public List<String> strings(String sql, Object... values) throws SQLException {
    return query(sql, row -> row.getString(1), values);
  }

  /** The first column of the first row; zero if there is none. */
  public long number(String sql, Object... values) throws SQLException {
    return query(sql, row -> row.getLong(1), values).stream().findFirst().orElse(0L);
  }

  /** Streams the result, so that it may be of any size. */
  public void forEach(String sql, Visitor visitor, Object... values) throws SQLException {
    try (PreparedStatement statement = prepare(sql, values)) {
      statement.setFetchSize(64);
      try (ResultSet rows = statement.executeQuery()) {
        while (rows.next()) {
          visitor.visit(rows);
        }
      }
    }
  }

  /** From any thread: ends a call that waits for the server, which may go on with its statement. */
  public void abandon() {
    try {
      socket.close();
    } catch (IOException e) {
      // The server ends a session whose connection has broken.
    }
  }

  /** An open transaction is rolled back. */
  @Override
  public void close() {
    try {
      connection.close();
    } catch (SQLException e) {
      // The server ends a session whose connection has broken.
    }
  }

  /** Unless told, MariaDB cuts off the fractions of a second that TiDB's MODIFY COLUMN rounds. */
  private String mode(boolean strict) {
    return (strict ? STRICT_MODE : LAX_MODE) + (server.isMariadb() ? ",TIME_ROUND_FRACTIONAL" : "");
  }

  private PreparedStatement prepare(String sql, Object[] values) throws SQLException {
    PreparedStatement statement = connection.prepareStatement(sql);
    for (int i = 0; i < values.length; i++) {
      statement.setObject(i + 1, values[i]);
    }
    return statement;
  }
}
