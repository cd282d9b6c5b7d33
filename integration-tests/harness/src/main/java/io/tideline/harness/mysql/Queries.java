package io.tideline.harness.mysql;

import io.tideline.harness.validate.Digests;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** SQL whose results are text. */
final class Queries {
  private static final int FETCHED = 100;

  private Queries() {}

  /** With long values as their {@link Digests}. */
  static List<Map<String, @Nullable String>> rows(
      Connection session, String sql, String... parameters) throws SQLException {
    List<Map<String, @Nullable String>> rows = new ArrayList<>();
    try (PreparedStatement statement = prepare(session, sql, parameters)) {
      statement.setFetchSize(FETCHED);
      ResultSet result = statement.executeQuery();
      ResultSetMetaData columns = result.getMetaData();
      while (result.next()) {
        Map<String, @Nullable String> row = new LinkedHashMap<>();
        for (int i = 1; i <= columns.getColumnCount(); i++) {
          row.put(columns.getColumnLabel(i), result.getString(i));
        }
        rows.add(Digests.shorten(row));
      }
    }
    return rows;
  }

  /** The result's first column, which must hold no NULL. */
  static List<String> column(Connection session, String sql, String... parameters)
      throws SQLException {
    return rows(session, sql, parameters).stream()
        .map(row -> Objects.requireNonNull(row.values().iterator().next()))
        .toList();
  }

  static void execute(Connection session, String sql, String... parameters) throws SQLException {
    try (PreparedStatement statement = prepare(session, sql, parameters)) {
      statement.execute();
    }
  }

  static String quote(String name) {
    return "`" + name.replace("`", "``") + "`";
  }

  private static PreparedStatement prepare(Connection session, String sql, String... parameters)
      throws SQLException {
    PreparedStatement statement = session.prepareStatement(sql);
    for (int i = 0; i < parameters.length; i++) {
      statement.setString(i + 1, parameters[i]);
    }
    return statement;
  }
}
