package io.tideline.mysql.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.mysql.config.MysqlSettings;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;

/** Opens connections through MariaDB's driver, which speaks to all three kinds of server. */
final class Connector {
  static {
    // The driver logs every error of the server, and those quote row values.
    System.setProperty("mariadb.logging.disable", "true");
  }

  private static final org.mariadb.jdbc.Driver DRIVER = unregistered();

  private Connector() {}

  /** As in TiCDC, a password that is refused is tried again as base64. */
  static Connection connect(MysqlSettings.Access access, Duration readTimeout) throws SQLException {
    String password = access.password() == null ? "" : access.password().reveal();
    try {
      return connect(access, password, readTimeout);
    } catch (SQLException e) {
      if (String.valueOf(e.getMessage()).contains("Self signed certificates")) {
        // The driver's words would advise options that a sink URI does not have.
        throw new SQLException(
            "its certificate is not from an authority that ssl-ca, or else the JVM, trusts",
            "08000");
      }
      if (e.getErrorCode() != Errors.ACCESS_DENIED
          || password.length() % 4 != 0
          || !password.matches("[A-Za-z0-9+/]{2,}={0,2}")) {
        throw e;
      }
      return connect(access, new String(Base64.getDecoder().decode(password), UTF_8), readTimeout);
    }
  }

  private static Connection connect(
      MysqlSettings.Access access, String password, Duration readTimeout) throws SQLException {
    Properties options = new Properties();
    options.putAll(
        Map.of(
            "user",
            access.user(),
            "password",
            password,
            "connectTimeout",
            Long.toString(access.connectTimeout().toMillis()),
            "socketTimeout",
            Long.toString(readTimeout.toMillis()),
            "allowLocalInfile",
            "false",
            "permitRedirect",
            "false",
            "allowPublicKeyRetrieval",
            "true",
            "tcpKeepIdle",
            "30",
            "socketFactory",
            KeptSockets.class.getName(),
            "sslMode",
            access.tls() ? "verify-full" : "disable"));
    if (access.ca() != null) {
      options.put("serverSslCert", PemTls.authorities(access.ca()));
    }
    if (access.cert() != null) {
      options.putAll(
          Map.of(
              "tlsSocketType",
              PemTls.TYPE,
              PemTls.CERT,
              access.cert(),
              PemTls.KEY,
              Objects.requireNonNull(access.key())));
    }
    String host = access.host().contains(":") ? "[" + access.host() + "]" : access.host();
    return DRIVER.connect("jdbc:mariadb://" + host + ":" + access.port() + "/", options);
  }

  /** The JVM's list of drivers would keep the classes of an ended job loaded. */
  private static org.mariadb.jdbc.Driver unregistered() {
    org.mariadb.jdbc.Driver driver = new org.mariadb.jdbc.Driver();
    try {
      for (java.sql.Driver registered : DriverManager.drivers().toList()) {
        if (registered.getClass() == driver.getClass()
            && driver.getClass().getClassLoader() != ClassLoader.getSystemClassLoader()) {
          DriverManager.deregisterDriver(registered);
        }
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
    return driver;
  }
}
