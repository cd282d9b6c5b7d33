package io.tideline.mysql.jdbc;

import io.tideline.core.destination.DestinationException;
import io.tideline.mysql.config.MysqlSettings;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Set;

/** Sorts the target's errors. Their texts can quote row values, so only some are ever shown. */
public final class Errors {
  public static final int DUPLICATE_KEY = 1062;
  public static final int NO_SUCH_TABLE = 1146;
  static final int ACCESS_DENIED = 1045;

  /** A busy, full, read-only or stopping server, a killed session, and conflicts over locks. */
  private static final Set<Integer> PASSING =
      Set.of(1021, 1040, 1053, 1114, 1180, 1203, 1205, 1213, 1290, 1317, 1836, 1927, 3101, 4031);

  /** Write conflicts, a schema that changed under a transaction, and PD or TiKV being away. */
  private static final Set<Integer> PASSING_IN_TIDB =
      Set.of(8002, 8005, 8022, 8027, 8028, 8229, 9001, 9002, 9003, 9004, 9005, 9007, 9010);

  /** Beside SQLSTATE classes 22 and 23: bad text, JSON or enum values, checks and partitions. */
  private static final Set<Integer> OF_VALUES =
      Set.of(
          1118, 1265, 1292, 1300, 1364, 1366, 1526, 1977, 3140, 3157, 3819, 3854, 3988, 4025, 8025);

  private static final Set<Integer> OF_PRIVILEGES =
      Set.of(1044, ACCESS_DENIED, 1130, 1142, 1143, 1227, 1698, 8121);
  private static final Set<Integer> OF_SCHEMA = Set.of(1049, 1054, NO_SUCH_TABLE, 1906, 3105);

  private Errors() {}

  /** Whether the same statement may succeed in a moment. */
  public static boolean mayPass(SQLException e) {
    return isOfConnection(e)
        || PASSING.contains(e.getErrorCode())
        || PASSING_IN_TIDB.contains(e.getErrorCode());
  }

  /** Whether the target refuses a row's values. */
  public static boolean isOfValues(SQLException e) {
    return state(e).startsWith("22")
        || state(e).startsWith("23")
        || OF_VALUES.contains(e.getErrorCode());
  }

  /** Whether a table or a column is not as the statement expects. */
  public static boolean isOfSchema(SQLException e) {
    return OF_SCHEMA.contains(e.getErrorCode());
  }

  public static boolean isOfPrivileges(SQLException e) {
    return OF_PRIVILEGES.contains(e.getErrorCode());
  }

  /** For a statement that may hold row values. Has no full stop. */
  public static String describe(SQLException e) {
    boolean harmless =
        isOfConnection(e)
            || isOfSchema(e)
            || isOfPrivileges(e)
            || PASSING.contains(e.getErrorCode());
    return harmless ? inFull(e) : number(e);
  }

  /** For a statement without row values, such as a DDL. It can still be refused for a row's. */
  public static String describeDdl(SQLException e) {
    return isOfValues(e) ? number(e) + ", about the values of a row" : inFull(e);
  }

  public static String inFull(SQLException e) {
    String text =
        String.valueOf(e.getMessage())
            .replaceFirst("^\\(conn=-?\\d+\\) ", "")
            .replaceFirst("\\.$", "");
    return e.getErrorCode() > 0 ? "error " + e.getErrorCode() + ", " + text : text;
  }

  /** The cause and the next step, without the exception, whose text could reach a log. */
  public static DestinationException explained(MysqlSettings.Access access, SQLException e) {
    String next =
        isOfPrivileges(e)
            ? "Check the user and the password, and its privileges with tideline check."
            : isOfConnection(e)
                ? "Check the address, the TLS settings, and that the server runs."
                : "See the server's log.";
    return new DestinationException(
        "The target %s failed: %s. %s".formatted(access.address(), describe(e), next), false);
  }

  private static boolean isOfConnection(SQLException e) {
    return state(e).startsWith("08");
  }

  private static String number(SQLException e) {
    return "error %d (SQLSTATE %s)".formatted(e.getErrorCode(), state(e));
  }

  private static String state(SQLException e) {
    return Objects.requireNonNullElse(e.getSQLState(), "");
  }
}
