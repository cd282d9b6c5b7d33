package io.tideline.mysql.check;

import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.schema.Names;
import io.tideline.codec.schema.TableInfo;
import io.tideline.core.destination.Findings;
import io.tideline.core.rules.RowEvents;
import io.tideline.core.rules.UnfitTableException;
import io.tideline.mysql.config.MysqlSettings;
import io.tideline.mysql.jdbc.Errors;
import io.tideline.mysql.jdbc.Server;
import io.tideline.mysql.jdbc.Session;
import io.tideline.mysql.progress.ProgressTables;
import io.tideline.mysql.schema.TableReview;
import io.tideline.mysql.schema.TargetTable;
import io.tideline.mysql.schema.Translation;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;

/** Asks the target what a feed needs of it, and writes nothing. */
public record Inspection(Session session, MysqlSettings settings, Findings findings) {
  private static final String TARGET = "Target";
  private static final String TABLES = "Tables";

  /** TiDB's largest row by default is 6 MiB, and bytes take twice their size as SQL. */
  private static final long ENOUGH_PACKET_BYTES = 13 << 20;

  private static final long LEAST_PACKET_BYTES = 1 << 20;
  private static final List<String> FOR_DATA =
      List.of("SELECT", "INSERT", "UPDATE", "DELETE", "CREATE", "DROP", "ALTER");

  /** How a start treats a table that has rows in the target. */
  public enum Load {
    NONE,
    /** Existing rows were asked for, or it is not known yet. */
    OVERWRITES,
    /** They would be sent although no one asked. */
    BY_DEFAULT
  }

  public void server() throws SQLException {
    Server server = session.server();
    findings.ok(
        TARGET,
        "%s answers, as version %s".formatted(settings.access().address(), server.version()));
    if (!server.isSupported()) {
      findings.error(
          TARGET,
          "Version %s is too old. Use MySQL 8.0, MariaDB 10.11, TiDB 7.5 or a later one."
              .formatted(server.version()));
    }
    if (!server.isTidb() && (settings.syncpoints() != null || settings.bdrMode())) {
      findings.error(
          TARGET,
          "%s needs TiDB as the target. Remove it from the config file."
              .formatted(settings.bdrMode() ? "bdr-mode" : "enable-sync-point"));
    }
    String packet =
        "Its max_allowed_packet is %d bytes, and a row of more than half of that may stop the feed. Raise it to 64 MiB."
            .formatted(server.packetBytes());
    if (server.packetBytes() < LEAST_PACKET_BYTES) {
      findings.error(TARGET, packet);
    } else if (server.packetBytes() < ENOUGH_PACKET_BYTES) {
      findings.warning(TARGET, packet);
    }
    if (server.isTidb()) {
      return;
    }
    if (session.number("SELECT @@log_bin AND @@binlog_format = 'STATEMENT'") == 1) {
      findings.error(
          TARGET,
          "Its binlog_format is STATEMENT, which refuses writes under READ COMMITTED. Set it to ROW.");
    }
    if (session.number("SELECT @@innodb_flush_log_at_trx_commit") != 1) {
      findings.warning(
          TARGET,
          "Its innodb_flush_log_at_trx_commit is not 1, so a crash can lose checkpointed rows, which stops the feed. Set it to 1.");
    }
  }

  public void privileges(Collection<TableDefinition> tables) throws SQLException {
    Grants grants = new Grants(session.strings("SHOW GRANTS"));
    Map<String, Set<String>> missing = new TreeMap<>();
    BiConsumer<String, List<String>> note =
        (scope, privileges) ->
            privileges.forEach(
                privilege ->
                    missing.computeIfAbsent(scope, unused -> new LinkedHashSet<>()).add(privilege));
    note.accept(
        ProgressTables.DATABASE + ".*", grants.missing(FOR_DATA, ProgressTables.DATABASE, "*"));
    List<String> forTables = new ArrayList<>(FOR_DATA);
    forTables.addAll(List.of("CREATE VIEW", "SHOW VIEW"));
    if (!session.server().isMariadb()) {
      forTables.add("REFERENCES");
    }
    if (session.server().isTidb()) {
      forTables.add("INDEX");
    }
    for (TableDefinition table : tables) {
      note.accept(
          Names.quoted(table.database()) + ".*",
          grants.missing(forTables, table.database(), TableInfo.parse(table.json()).name()));
    }
    if (settings.syncpoints() != null) {
      note.accept(
          "tidb_cdc.*",
          grants.missing(
              List.of("SELECT", "INSERT", "DELETE", "CREATE"), "tidb_cdc", "syncpoint_v1"));
      if (!grants.missing(List.of("SUPER"), "*", "*").isEmpty()) {
        note.accept("*.*", grants.missing(List.of("SYSTEM_VARIABLES_ADMIN"), "*", "*"));
      }
    }
    String current = session.strings("SELECT CURRENT_USER()").get(0);
    int at = current.lastIndexOf('@');
    String account =
        Names.quoted(current.substring(0, at)) + "@" + Names.quoted(current.substring(at + 1));
    missing.forEach(
        (scope, privileges) ->
            findings.error(
                "Privileges",
                "The user lacks some. Run: GRANT %s ON %s TO %s"
                    .formatted(String.join(", ", privileges), scope, account)));
    if (missing.isEmpty()) {
      findings.ok("Privileges", "The user has all that the feed needs.");
    }
  }

  public void tables(Collection<TableDefinition> tables, Load load) throws SQLException {
    int missing = 0;
    for (TableDefinition definition : tables) {
      try {
        missing +=
            table(
                    new Translation(
                        definition.database(),
                        definition.json(),
                        settings.rules(),
                        session.server()),
                    load)
                ? 0
                : 1;
      } catch (UnfitTableException e) {
        findings.error(TABLES, String.valueOf(e.getMessage()));
      } catch (SQLException e) {
        if (!Errors.isOfPrivileges(e)) {
          throw e;
        }
        findings.error(
            TABLES,
            "A table cannot be looked at: "
                + Errors.describe(e)
                + ". Grant what tideline check lists.");
      }
    }
    if (missing > 0) {
      findings.ok(
          TABLES, "%d of %d would be created in the target.".formatted(missing, tables.size()));
    }
  }

  /** Returns whether the target has it. */
  private boolean table(Translation table, Load load) throws SQLException {
    String subject = "Table " + table.name().quoted() + " ";
    TargetTable target = TargetTable.read(session, table.name());
    TableReview review = TableReview.of(table, target);
    review.errors().forEach(error -> findings.error(TABLES, subject + error));
    review.warnings().forEach(warning -> findings.warning(TABLES, subject + warning));
    if (!settings.rules().eventsOf(table.view().source()).equals(RowEvents.ALL)) {
      findings.warning(
          TABLES,
          subject
              + "has an event filter on its rows, so it is written as in safe-mode: an update of a row that the target lacks creates it, and tideline verify skips the table.");
    }
    boolean keyless = table.view().identity().length == 0;
    if (keyless) {
      findings.warning(
          TABLES,
          subject
              + "has no key, so each update or delete searches the target's whole table. Add an index there if it is large.");
    }
    if (target != null && load != Load.NONE && TargetTable.hasRows(session, table.name())) {
      if (load == Load.BY_DEFAULT) {
        findings.error(
            TABLES,
            subject
                + "has rows in the target. Empty it; or give --start-ts to follow on from a copy, or --startup initial to overwrite its rows by key.");
      } else {
        findings.warning(
            TABLES,
            subject
                + "has rows in the target. "
                + (keyless
                    ? "It has no key, so a load into it stops the feed."
                    : "A load overwrites them by key, and those that TiDB lacks stay.")
                + " Empty it, unless the feed only follows on from a copy.");
      }
    }
    return target != null;
  }
}
