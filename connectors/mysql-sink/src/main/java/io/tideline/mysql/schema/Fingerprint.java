package io.tideline.mysql.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.codec.catalog.Ddl;
import io.tideline.codec.catalog.DdlType;
import io.tideline.codec.schema.Names;
import io.tideline.codec.schema.TableName;
import io.tideline.mysql.jdbc.Session;
import io.tideline.mysql.progress.ProgressTables;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Tells after a crash whether a statement has run, by what the target shows of its tables. A
 * statement that leaves this as it was can be run twice.
 */
public final class Fingerprint {
  private final Session session;
  private final Ddl ddl;
  private final List<TableName> names = new ArrayList<>();

  /** Renames that only swap names leave equal tables as they were, so they rename this too. */
  private final @Nullable String marker;

  public Fingerprint(Session session, DdlText text, Ddl ddl, String feed) throws SQLException {
    this.session = session;
    this.ddl = ddl;
    for (Ddl.Subject subject : ddl.subjects()) {
      names.add(new TableName(subject.formerDatabase(), subject.formerTable()));
      names.add(new TableName(subject.database(), subject.table().name()));
    }
    boolean swaps =
        ddl.type() == DdlType.RENAME_TABLES
            && names.stream().map(TableName::key).distinct().count() == ddl.subjects().size();
    marker =
        swaps && !session.server().isTidb()
            ? markersOf(feed) + digest(names.toString()).substring(0, 16)
            : null;
    if (ddl.type() == DdlType.EXCHANGE_PARTITION) {
      names.add(0, text.exchanged(ddl));
    }
  }

  public static String digest(String text) {
    return UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString().replace("-", "");
  }

  /** For a removed feed, whose job may have ended between a swap and the removal of its marker. */
  public static void dropMarkers(Session session, String feed) throws SQLException {
    for (String table :
        session.strings(
            "SELECT table_name FROM information_schema.tables WHERE table_schema = ? AND table_name LIKE ?",
            ProgressTables.DATABASE,
            markersOf(feed) + "%")) {
      session.execute("DROP TABLE IF EXISTS " + Names.quoted(ProgressTables.DATABASE, table));
    }
  }

  /**
   * Returns the statement to run. Call before {@link #take}, unless that is to judge an earlier
   * run.
   */
  public String prepare(String sql) throws SQLException {
    if (marker == null) {
      return sql;
    }
    cleanUp();
    session.execute(
        "CREATE TABLE " + marker("due").quoted() + " (id INT PRIMARY KEY) ENGINE = InnoDB");
    return sql + ", " + marker("due").quoted() + " TO " + marker("done").quoted();
  }

  public String take() throws SQLException {
    StringBuilder state = new StringBuilder();
    for (TableName name : names) {
      // A restart of the target can move the counter.
      state.append(
          String.valueOf(TargetTable.textOf(session, name)).replaceAll(" AUTO_INCREMENT=\\d+", ""));
      if (session.server().isTidb()) {
        state.append(
            session.number(
                "SELECT tidb_table_id FROM information_schema.tables WHERE table_schema = ? AND table_name = ?",
                name.database(),
                name.table()));
      }
    }
    if (marker != null) {
      state.append(TargetTable.textOf(session, marker("done")));
    } else if (ddl.type() == DdlType.EXCHANGE_PARTITION && !session.server().isTidb()) {
      // The exchange itself reads the whole table, to validate it.
      state.append(
          session.query("CHECKSUM TABLE " + names.get(0).quoted(), row -> row.getString(2)));
    }
    return digest(state.toString());
  }

  /** TiDB goes on with a DDL whose session has ended. */
  public boolean isStillRunning() throws SQLException {
    return session.server().isTidb()
        && session.number(
                "SELECT 1 FROM information_schema.ddl_jobs WHERE LOWER(db_name) = ? AND state NOT IN ('synced', 'cancelled', 'rollback done') LIMIT 1",
                Names.lowerCase(ddl.database()))
            == 1;
  }

  public void cleanUp() throws SQLException {
    if (marker != null) {
      session.execute(
          "DROP TABLE IF EXISTS " + marker("due").quoted() + ", " + marker("done").quoted());
    }
  }

  private TableName marker(String state) {
    return new TableName(ProgressTables.DATABASE, marker + "_" + state);
  }

  private static String markersOf(String feed) {
    return "swap_" + digest(feed).substring(0, 16) + "_";
  }
}
