package io.tideline.harness.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.harness.Loopback;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.jspecify.annotations.Nullable;

/** A throwaway MySQL or MariaDB server on loopback, with a binlog in row format. */
public final class MysqlServer implements AutoCloseable {
  /** Has every privilege. */
  public static final String USER = "tideline";

  private static final Duration START_TIMEOUT = Duration.ofMinutes(3);

  /** Kills the server when standard input closes, as it does however this JVM dies. */
  private static final String TETHER =
      "exec 3<&0; (read _ <&3; kill -9 $$) & exec \"$@\" </dev/null";

  private static final List<String> SMALL_INNODB =
      List.of(
          "--innodb-buffer-pool-size=64M",
          "--innodb-log-file-size=32M",
          "--innodb-use-native-aio=0",
          // What the kernel has is enough to outlive SIGKILL.
          "--innodb-flush-log-at-trx-commit=2",
          "--innodb-doublewrite=0");

  private final String password = "pw" + UUID.randomUUID().toString().replace("-", "");
  private final Path program;
  private final List<String> options;
  private final int port = Loopback.freePort();
  private final Path dir = Files.createTempDirectory("tideline-mysql");
  private @Nullable Process process;

  private MysqlServer(Path program, List<String> options) throws IOException {
    this.program = program;
    this.options = options;
  }

  /** The program that {@code tideline.it.mysqld} names; by default Debian's MariaDB. */
  public static Path program() {
    return Path.of(System.getProperty("tideline.it.mysqld", "/usr/sbin/mariadbd"));
  }

  /** Starts {@link #program()}, with further server options such as {@code --sql-mode=}. */
  public static MysqlServer start(String... options) throws IOException {
    return start(program(), options);
  }

  public static MysqlServer start(Path program, String... options) throws IOException {
    if (!Files.isExecutable(program)) {
      throw new IOException(
          "There is no server program at %s. Install mariadb-server, or name a mysqld or mariadbd with -Dtideline.it.mysqld."
              .formatted(program));
    }
    MysqlServer server = new MysqlServer(program.toRealPath(), List.of(options));
    try {
      server.initialize();
      server.restart();
    } catch (IOException | RuntimeException e) {
      server.close();
      throw e;
    }
    return server;
  }

  public int port() {
    return port;
  }

  public String password() {
    return password;
  }

  public String sinkUri() {
    return "mysql://%s:%s@%s:%d/".formatted(USER, password, Loopback.HOST, port);
  }

  public boolean isMariaDb() {
    return program.getFileName().toString().startsWith("mariadb");
  }

  /** A new session with no default database. */
  public Connection connect() throws SQLException {
    return login().connect();
  }

  public MysqlLogin login() {
    return new MysqlLogin(Loopback.HOST, port, USER + ":" + password);
  }

  /** Sends SIGKILL, if the server runs, and keeps its data. */
  public synchronized void kill() {
    if (process != null) {
      process.destroyForcibly().onExit().join();
      process = null;
    }
  }

  /** Starts the server on the same port and data, killing it first if it runs. */
  public synchronized void restart() throws IOException {
    kill();
    List<String> command = new ArrayList<>(List.of("sh", "-c", TETHER, "sh"));
    command.addAll(command(program));
    command.addAll(
        List.of(
            "--bind-address=" + Loopback.HOST,
            "--port=" + port,
            "--socket=" + dir.resolve("socket"),
            "--tmpdir=" + dir,
            "--init-file=" + dir.resolve("init.sql"),
            "--skip-name-resolve",
            "--loose-mysqlx=0",
            "--performance-schema=0",
            "--character-set-server=utf8mb4",
            "--max-connections=500",
            "--max-allowed-packet=64M",
            "--server-id=1",
            "--log-bin=binlog",
            "--sync-binlog=0",
            "--binlog-format=ROW",
            "--binlog-row-metadata=FULL"));
    command.addAll(options);
    Process started = launch(command);
    process = started;
    Awaitility.await("the start of " + program)
        .dontCatchUncaughtExceptions()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(50))
        .atMost(START_TIMEOUT)
        .until(() -> !started.isAlive() || answers());
    if (!started.isAlive()) {
      throw new IOException(program + " did not start:\n" + log());
    }
  }

  /** What the server has written to its error log. */
  public String log() throws IOException {
    return new String(Files.readAllBytes(dir.resolve("log")), UTF_8);
  }

  /** Kills the server, and deletes its data. */
  @Override
  public void close() throws IOException {
    kill();
    try (Stream<Path> files = Files.walk(dir)) {
      files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
    }
  }

  private void initialize() throws IOException {
    Files.writeString(
        dir.resolve("init.sql"),
        """
        SET sql_log_bin = 0;
        CREATE USER IF NOT EXISTS %1$s IDENTIFIED BY '%2$s';
        GRANT ALL ON *.* TO %1$s WITH GRANT OPTION;
        """
            .formatted(USER, password));
    List<String> command;
    if (isMariaDb()) {
      command = command(program.resolveSibling("../bin/mariadb-install-db").normalize());
      command.addAll(List.of("--skip-test-db", "--skip-name-resolve"));
    } else {
      command = command(program);
      command.add("--initialize-insecure");
    }
    // MySQL refuses to start with another value than it was initialized with.
    options.stream().filter(o -> o.startsWith("--lower-case-table-names")).forEach(command::add);
    if (launch(command).onExit().join().exitValue() != 0) {
      throw new IOException(command.get(0) + " could not create the data directory:\n" + log());
    }
  }

  private List<String> command(Path executable) {
    List<String> command =
        new ArrayList<>(
            List.of(executable.toString(), "--no-defaults", "--datadir=" + dir.resolve("data")));
    if (System.getProperty("user.name").equals("root")) {
      command.add("--user=root");
    }
    command.addAll(SMALL_INNODB);
    return command;
  }

  private Process launch(List<String> command) throws IOException {
    return new ProcessBuilder(command)
        .directory(dir.toFile())
        .redirectErrorStream(true)
        .redirectOutput(ProcessBuilder.Redirect.appendTo(dir.resolve("log").toFile()))
        .start();
  }

  private boolean answers() {
    try (Connection connection = connect()) {
      return connection.isValid(0);
    } catch (SQLException starting) {
      return false;
    }
  }
}
