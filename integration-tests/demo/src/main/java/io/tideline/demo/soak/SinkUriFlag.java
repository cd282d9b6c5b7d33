package io.tideline.demo.soak;

import io.tideline.harness.destination.DestinationUnderTest;
import io.tideline.harness.iceberg.IcebergUnderTest;
import io.tideline.harness.kafka.KafkaUnderTest;
import io.tideline.harness.mysql.MysqlLogin;
import io.tideline.harness.mysql.MysqlServer;
import io.tideline.harness.mysql.MysqlUnderTest;
import io.tideline.harness.storage.FileFormat;
import io.tideline.harness.storage.FilesUnderTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The fault test's {@code --sink-uri}: which destination, and whose server. */
final class SinkUriFlag {
  static final String DEFAULT = "kafka://";

  private static final Pattern PARTS =
      Pattern.compile("([a-z][a-z0-9+.-]*)://([^/?]*)(/[^?]*)?(\\?.*)?");

  private static final List<FileFormat> FILE_FORMATS =
      List.of(FileFormat.CSV, new FileFormat(true, false, true, "\n"), FileFormat.CANAL_JSON);

  /** Starts the server, or makes sure that it can be used. */
  interface Opener {
    DestinationUnderTest open(Path dir) throws IOException;
  }

  private SinkUriFlag() {}

  /**
   * @param mysqld the server program, if the user has named one
   * @throws IllegalArgumentException with the refusal, which never quotes a password
   */
  static Opener parse(String uri, @Nullable Path mysqld) {
    Matcher parts = PARTS.matcher(uri);
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          "--sink-uri must be kafka://, iceberg://, file://, mysql:// or mysql://USER:PASSWORD@HOST:PORT/");
    }
    String scheme = parts.group(1);
    String authority = parts.group(2);
    boolean hasPath = parts.group(3) != null && !parts.group(3).equals("/");
    String query = Objects.requireNonNullElse(parts.group(4), "");
    if (mysqld != null && !(scheme.equals("mysql") && authority.isEmpty())) {
      throw new IllegalArgumentException("--mysqld is only for --sink-uri mysql:// without a host");
    }
    return switch (scheme) {
      case "kafka" -> {
        if (hasPath || !(authority + query).isEmpty()) {
          throw new IllegalArgumentException(
              "the fault test cannot cut a feed off from a Kafka that exists, since clients go to the addresses that its brokers advertise. Give just kafka://, and it starts a broker");
        }
        yield dir -> new KafkaUnderTest(dir.resolve("kafka"));
      }
      case "mysql" -> {
        if (authority.isEmpty() && !hasPath) {
          yield ownMysql(mysqld == null ? MysqlServer.program() : mysqld, query);
        }
        MysqlLogin login =
            MysqlLogin.parse(authority)
                .filter(unused -> !hasPath)
                .orElseThrow(
                    () ->
                        new IllegalArgumentException(
                            "--sink-uri must name a server as mysql://USER:PASSWORD@HOST:PORT/, with no database and with special characters percent-encoded"));
        yield dir -> MysqlUnderTest.existing(login, query);
      }
      case "iceberg" -> {
        if (hasPath || !(authority + query).isEmpty()) {
          throw new IllegalArgumentException(
              "the fault test must see every commit, so it cannot use a catalog that exists. Give just iceberg://, and it makes one");
        }
        yield IcebergUnderTest::new;
      }
      case "file" -> {
        FileFormat[] formats =
            FILE_FORMATS.stream()
                .filter(
                    format ->
                        query.isEmpty()
                            || query.equals(
                                format.csv() ? "?protocol=csv" : "?protocol=canal-json"))
                .toArray(FileFormat[]::new);
        if (hasPath || !authority.isEmpty() || formats.length == 0) {
          throw new IllegalArgumentException(
              "the fault test makes a directory of its own, which it can take away. Give just file://, file://?protocol=csv or file://?protocol=canal-json");
        }
        yield dir -> new FilesUnderTest(dir, formats);
      }
      default ->
          throw new IllegalArgumentException(
              "the fault test has no reader for %s://, so it could not judge what arrives. Use kafka://, mysql://, iceberg:// or file://"
                  .formatted(scheme));
    };
  }

  /** What to type for the same run, with a placeholder for a server that exists. */
  static String replay(String uri) {
    if (uri.equals(DEFAULT)) {
      return "";
    }
    return " --sink-uri "
        + (uri.matches("\\w+:///?") ? uri : uri.startsWith("file:") ? "'" + uri + "'" : "URI");
  }

  private static Opener ownMysql(Path program, String query) {
    if (!Files.isRegularFile(program) || !Files.isExecutable(program)) {
      throw new IllegalArgumentException(
          "there is no server program at %s. Install mariadb-server, or name a mysqld or mariadbd with --mysqld"
              .formatted(program));
    }
    return dir -> MysqlUnderTest.start(program, query);
  }
}
