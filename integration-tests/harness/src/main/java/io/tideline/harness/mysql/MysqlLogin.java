package io.tideline.harness.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A server and an account, from a sink URI.
 *
 * @param userInfo as the URI has it, so that a feed resolves a reference to a secret by itself
 */
public record MysqlLogin(String host, int port, String userInfo) {
  private static final Pattern AUTHORITY =
      Pattern.compile("((?:[^%]|%\\p{XDigit}{2})+)@(\\[[^\\]]+\\]|[^:@]+)(?::(\\d{1,5}))?");
  private static final Pattern VARIABLE = Pattern.compile("\\$\\{env:(\\w+)}");
  private static final int DEFAULT_PORT = 3306;

  /** Reads {@code user:password@host:port}. */
  public static Optional<MysqlLogin> parse(String authority) {
    Matcher parts = AUTHORITY.matcher(authority);
    if (!parts.matches()) {
      return Optional.empty();
    }
    int port = parts.group(3) == null ? DEFAULT_PORT : Integer.parseInt(parts.group(3));
    return port > 0xffff
        ? Optional.empty()
        : Optional.of(new MysqlLogin(parts.group(2), port, parts.group(1)));
  }

  String user() {
    return decode(userInfo.split(":", 2)[0]);
  }

  String password() {
    String[] parts = userInfo.split(":", 2);
    if (parts.length == 1) {
      return "";
    }
    Matcher variable = VARIABLE.matcher(parts[1]);
    return variable.matches()
        ? Objects.requireNonNullElse(System.getenv(variable.group(1)), "")
        : decode(parts[1]);
  }

  Connection connect() throws SQLException {
    return DriverManager.getConnection(
        "jdbc:mariadb://" + this + "/?allowPublicKeyRetrieval=true", user(), password());
  }

  /** Without the password. */
  @Override
  public String toString() {
    return host + ":" + port;
  }

  private static String decode(String text) {
    return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
  }
}
