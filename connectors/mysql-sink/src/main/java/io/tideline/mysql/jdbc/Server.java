package io.tideline.mysql.jdbc;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a target says of itself.
 *
 * @param packetBytes the longest statement that it takes
 */
public record Server(Kind kind, String version, long packetBytes) {
  /** Whose SQL it speaks. */
  public enum Kind {
    MYSQL,
    MARIADB,
    TIDB
  }

  static Server of(String version, long packetBytes) {
    return new Server(
        version.contains("TiDB")
            ? Kind.TIDB
            : version.contains("MariaDB") ? Kind.MARIADB : Kind.MYSQL,
        version,
        packetBytes);
  }

  public boolean isTidb() {
    return kind == Kind.TIDB;
  }

  public boolean isMariadb() {
    return kind == Kind.MARIADB;
  }

  /** Whether it is MySQL 8.0, MariaDB 10.11, TiDB 7.5 or later. */
  public boolean isSupported() {
    Matcher number =
        Pattern.compile((isTidb() ? "TiDB-v" : "") + "(\\d+)\\.(\\d+)").matcher(version);
    int least =
        switch (kind) {
          case MYSQL -> 800;
          case MARIADB -> 1011;
          case TIDB -> 705;
        };
    // A build without a release number is taken for a new one.
    return !number.find()
        || 100 * Integer.parseInt(number.group(1)) + Integer.parseInt(number.group(2)) >= least;
  }
}
