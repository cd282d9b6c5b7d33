package io.tideline.harness.mysql;

import io.tideline.harness.destination.Cut;
import io.tideline.harness.destination.DestinationUnderTest;
import io.tideline.harness.destination.FeedTarget;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A MySQL or MariaDB server, which each feed reaches through a relay of its own. */
public final class MysqlUnderTest implements DestinationUnderTest {
  private static final Map<String, String> NEEDED =
      new TreeMap<>(
          Map.of(
              "log_bin",
              "ON",
              "binlog_format",
              "ROW",
              "binlog_row_image",
              "FULL",
              "binlog_row_metadata",
              "FULL"));

  private final MysqlLogin login;
  private final String query;
  private final @Nullable MysqlServer own;
  private final Set<MysqlTarget> targets = ConcurrentHashMap.newKeySet();

  private MysqlUnderTest(MysqlLogin login, String query, @Nullable MysqlServer own) {
    this.login = login;
    this.query = query;
    this.own = own;
  }

  /**
   * Starts a server, which an outage kills.
   *
   * @param query for the feeds' sink URIs, from its question mark; may be empty
   */
  public static MysqlUnderTest start(Path program, String query) throws IOException {
    MysqlServer server = MysqlServer.start(program);
    return new MysqlUnderTest(server.login(), query, server);
  }

  /**
   * Uses a server that runs already, and goes on running through an outage.
   *
   * @throws IOException if it cannot be reached, or its binlog cannot be judged
   */
  public static MysqlUnderTest existing(MysqlLogin login, String query) throws IOException {
    try (Connection session = login.connect()) {
      Map<@Nullable String, @Nullable String> settings = new HashMap<>();
      Queries.rows(session, "SHOW GLOBAL VARIABLES LIKE '%bin%'")
          .forEach(row -> settings.put(row.get("Variable_name"), row.get("Value")));
      List<String> lacking =
          NEEDED.entrySet().stream()
              .filter(needed -> !needed.getValue().equals(settings.get(needed.getKey())))
              .map(Object::toString)
              .toList();
      if (!lacking.isEmpty()) {
        throw new IOException(
            "repeats are judged from the binlog, so %s needs %s"
                .formatted(login, String.join(", ", lacking)));
      }
      Binlog.files(login);
    } catch (SQLException e) {
      throw new IOException("cannot use the server at " + login + ": " + e.getMessage(), e);
    }
    return new MysqlUnderTest(login, query, null);
  }

  @Override
  public String name() {
    return "MySQL";
  }

  @Override
  public Path jobJar(Path checkout) {
    return checkout.resolve("mysql-job/target/tideline-mysql.jar");
  }

  @Override
  public FeedTarget open(String name, Random variety, boolean bulky) throws IOException {
    try {
      MysqlTarget target = new MysqlTarget(login, query, name, targets::remove);
      targets.add(target);
      return target;
    } catch (SQLException e) {
      throw new IOException("Cannot find the binlog's end on " + login + ": " + e.getMessage(), e);
    }
  }

  @Override
  public void stop() {
    if (own != null) {
      own.kill();
    } else {
      targets.forEach(target -> target.relay.refuse(true));
    }
  }

  @Override
  public void restart() throws IOException {
    if (own != null) {
      own.restart();
    } else {
      targets.forEach(target -> target.relay.refuse(false));
    }
  }

  @Override
  public Set<Cut> cuts() {
    return EnumSet.allOf(Cut.class);
  }

  @Override
  public void close() throws IOException {
    if (own != null) {
      targets.forEach(target -> target.relay.close());
      own.close();
    } else {
      for (MysqlTarget target : targets) {
        target.close();
      }
    }
  }
}
