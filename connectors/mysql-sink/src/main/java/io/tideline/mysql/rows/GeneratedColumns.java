package io.tideline.mysql.rows;

import io.tideline.codec.schema.Names;
import io.tideline.core.rules.TableView;
import io.tideline.mysql.jdbc.Session;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Finds which of a table's stored generated columns the target computes, and so takes no values
 * for. Thread-safe.
 */
final class GeneratedColumns {
  private final String table;
  private final Set<String> inTidb;

  /** Stays true, since a column that turns generated later makes the target refuse the rows. */
  private volatile boolean allOrdinary;

  GeneratedColumns(TableView view) {
    table = Names.quoted(view.database(), view.table().name());
    inTidb =
        IntStream.of(view.shown())
            .mapToObj(view::column)
            .filter(column -> column.declared().generated())
            .map(column -> Names.lowerCase(column.name()))
            .collect(Collectors.toSet());
    allOrdinary = inTidb.isEmpty();
  }

  /**
   * In lower case. Call in each transaction: a column that someone makes an ordinary one under a
   * running feed would otherwise get its default.
   */
  Set<String> computedBy(Session session) throws SQLException {
    if (allOrdinary) {
      return Set.of();
    }
    // The metadata lock keeps the answer true until the transaction ends.
    session.number("SELECT 1 FROM " + table + " LIMIT 0");
    Set<String> computed = new HashSet<>();
    session.forEach(
        "SHOW COLUMNS FROM " + table,
        row -> {
          if (row.getString("Extra").matches("(?i).*(virtual|stored) generated.*")) {
            computed.add(Names.lowerCase(row.getString("Field")));
          }
        });
    computed.retainAll(inTidb);
    allOrdinary = computed.isEmpty();
    return computed;
  }
}
