package io.tideline.e2e.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tideline.harness.validate.Message;
import io.tideline.ledger.CommittedDdl;
import io.tideline.ledger.Ledger;
import io.tideline.simulator.encoding.RowFormat;
import io.tideline.simulator.tidb.ClusterDdl;
import io.tideline.simulator.tidb.DdlJob;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.TableSpec;
import io.tideline.tikv.cluster.TikvCluster;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.util.IOUtils;

/**
 * A real cluster, driven with SQL. A simulated twin does everything too: it spells the DDL, and at
 * the end its rows must equal the real ones, which holds the simulator to TiDB.
 */
final class RealDatabase implements Database {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int MAX_WRITES_DURING_DDL = 40;

  private final SimulatedDatabase twin = new SimulatedDatabase();
  private final String pdAddresses;
  private final TikvCluster tikv;
  private final Sql writer;
  private final Sql definer;
  private final Snapshots snapshots;
  private final SqlHistory history;
  private final List<Table> tables = new ArrayList<>();
  private final Set<String> commitModesAsked = new HashSet<>();
  private final Set<String> commitModesUsed = new HashSet<>();

  RealDatabase(String pdAddresses, String jdbcUrl) throws SQLException {
    this.pdAddresses = pdAddresses;
    tikv = new TikvCluster(List.of(pdAddresses.split(",")), Duration.ofSeconds(30));
    writer = new Sql(jdbcUrl);
    definer = new Sql(jdbcUrl);
    snapshots = new Snapshots(new Sql(jdbcUrl));
    history = new SqlHistory(snapshots);
    definer.run("CREATE DATABASE " + name() + " COLLATE utf8mb4_bin");

    definer.run("SET tidb_enable_clustered_index = 'ON'");
  }

  @Override
  public String name() {
    return twin.name();
  }

  @Override
  public String pdAddresses() {
    return pdAddresses;
  }

  @Override
  public String servers() {
    return writer.value(
        "SELECT GROUP_CONCAT(DISTINCT CONCAT(type, '-', version) ORDER BY type SEPARATOR '_')"
            + " FROM information_schema.cluster_info WHERE type IN ('pd', 'tidb', 'tikv')");
  }

  @Override
  public long now() {
    return tikv.pd().timestamp();
  }

  @Override
  public Table create(TableSpec spec) {
    Table table = twin.create(spec);
    tables.add(table);
    repeatTwinsDdl(() -> {});
    return table;
  }

  @Override
  public void run(Supplier<DdlJob> ddl, Runnable meanwhile) {
    twin.run(ddl);
    repeatTwinsDdl(meanwhile);
  }

  @Override
  public void expectRows(Table table, long ts) {
    history.existed(TableName.of(table), ts);
  }

  @Override
  public void expectRowsAfterDdl(Table table) {
    history.cameWithLastStatement(TableName.of(table));
  }

  @Override
  public ClusterDdl ddl() {
    return twin.ddl();
  }

  /** One transaction in plain SQL, on a table that the twin does not have. */
  void change(String table, String... statements) {
    writer.run("USE " + name());
    begin(Mode.USUAL);
    List.of(statements).forEach(writer::run);
    commitTo(List.of(new TableName(name(), table)));
  }

  /** A DDL in plain SQL. With no table, the feed is not to announce it. */
  void define(String table, String sql, Runnable meanwhile) {
    define(table == null ? null : new TableName(name(), table), name(), sql, meanwhile);
  }

  @Override
  public void commit(Mode mode, Write... writes) {
    begin(mode, writes);
    JsonNode info = commitTo(Stream.of(writes).map(write -> TableName.of(write.table())).toList());
    commitModesUsed.add(info.path("txn_commit_mode").asText());
    if (!mode.equals(Mode.USUAL)) {
      commitModesAsked.add(mode.commit().tidbName);
    }

    twin.commit(mode, writes);
  }

  @Override
  public void rollBack(Mode mode, Write... writes) {
    begin(mode, writes);
    writer.run("ROLLBACK");
  }

  @Override
  public Prewritten prewrite(Table table, boolean asyncCommit, String note, long... ids) {
    String tableId =
        writer.value(
            "SELECT tidb_table_id FROM information_schema.tables" + TableName.of(table).where());
    DirectWriter direct = new DirectWriter(tikv.pd(), Long.parseLong(tableId), ids);
    Prewritten simulated = twin.prewrite(table, asyncCommit, note, ids);
    direct.prewrite(note, asyncCommit);
    if (asyncCommit) {
      history.committed(TableName.of(table), direct.startTs, direct.commitTs);
    }
    return new Prewritten() {
      @Override
      public void commitPrimary() {
        direct.commitPrimary();
        simulated.commitPrimary();
        history.committed(TableName.of(table), direct.startTs, direct.commitTs);
      }

      @Override
      public void commitSecondaries() {
        direct.commitSecondaries();
        simulated.commitSecondaries();
      }

      @Override
      public void kill() {
        direct.kill();
        simulated.kill();
      }
    };
  }

  @Override
  public void useRowFormat(Table table, RowFormat format) {
    writer.run("SET tidb_row_format_version = " + (format == RowFormat.V1 ? 1 : 2));
    setChecksums(format == RowFormat.V2_WITH_CHECKSUM);
  }

  @Override
  public void splitAt(Table table, long id) {
    assertThat(definer.value("SPLIT TABLE %s BY (%d)".formatted(TableName.of(table).sql(), id)))
        .isEqualTo("1");
  }

  @Override
  public Map<String, SafePoint> safePoints() {
    Map<String, SafePoint> points = new HashMap<>();
    for (JsonNode entry : pdsList().path("service_gc_safe_points")) {
      long secondsLeft = entry.required("expired_at").asLong() - Instant.now().getEpochSecond();
      points.put(
          entry.required("service_id").asText(),
          new SafePoint(entry.required("safe_point").asLong(), Duration.ofSeconds(secondsLeft)));
    }
    return points;
  }

  @Override
  public long collectedTs() {
    return await("TiDB's first GC round")
            .dontCatchUncaughtExceptions()
            .atMost(Duration.ofMinutes(12))
            .until(() -> safePoints().get("gc_worker"), entry -> entry != null && entry.ts() > 1)
            .ts()
        - 1;
  }

  @Override
  public Ledger ledger(List<Message> delivered) {
    assertThat(commitModesUsed)
        .as("the commit protocols that TiDB used")
        .containsAll(commitModesAsked);
    long now = now();
    for (Table table : tables) {
      if (!table.rows().isEmpty()) {
        assertThat(cells(table.rows()))
            .as("the simulator's rows of %s, against TiDB's", table.name())
            .containsExactlyInAnyOrderElementsOf(
                cells(snapshots.rows(TableName.of(table), now).values()));
      }
    }
    return history.ledger(delivered);
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeAll(
        writer,
        () -> setChecksums(false),
        () -> definer.dropDatabases(name()),
        definer,
        snapshots.session(),
        tikv,
        twin);
  }

  private void repeatTwinsDdl(Runnable meanwhile) {
    List<CommittedDdl> all = twin.ledger(List.of()).ddls();
    CommittedDdl ddl = all.get(all.size() - 1);
    define(
        new TableName(ddl.database(), ddl.table()),
        ddl.table().isEmpty() ? name() : ddl.database(),
        ddl.sql(),
        meanwhile);
  }

  private void define(
      TableName announcedAs, String currentDatabase, String sql, Runnable meanwhile) {
    definer.run("USE " + currentDatabase);
    long sent = now();
    CompletableFuture<Void> running = CompletableFuture.runAsync(() -> definer.run(sql));
    for (int i = 0; i < MAX_WRITES_DURING_DDL && !running.isDone(); i++) {
      meanwhile.run();
    }
    running.join();
    if (announcedAs != null) {
      history.ran(announcedAs, sql, sent, now());
    }
  }

  private JsonNode commitTo(List<TableName> written) {
    writer.run("COMMIT");
    JsonNode info = parse(writer.value("SELECT @@tidb_last_txn_info"));
    for (TableName table : written) {
      history.committed(
          table, info.required("start_ts").asLong(), info.required("commit_ts").asLong());
    }
    return info;
  }

  /** The variable has no session scope, so it is left alone on a cluster that others use. */
  private void setChecksums(boolean on) {
    if (Boolean.getBoolean("tideline.it.scratch")) {
      definer.run("SET GLOBAL tidb_enable_row_level_checksum = " + on);
    }
  }

  private void begin(Mode mode, Write... writes) {
    writer.run(
        "SET tidb_enable_async_commit = %s, tidb_enable_1pc = %s"
            .formatted(
                mode.commit() != Mode.Commit.TWO_PHASE, mode.commit() == Mode.Commit.ONE_PHASE));
    writer.run(mode.pessimistic() ? "BEGIN PESSIMISTIC" : "BEGIN OPTIMISTIC");
    List.of(writes).forEach(writer::run);
  }

  private JsonNode pdsList() {
    String member = pdAddresses.replaceFirst(",.*", "");
    try {
      return JSON.readTree(URI.create("http://" + member + "/pd/api/v1/gc/safepoint").toURL());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static List<String> cells(Collection<Map<String, String>> rows) {
    return rows.stream()
        .flatMap(row -> row.entrySet().stream().map(cell -> row.get("id") + ": " + cell))
        .toList();
  }

  private static JsonNode parse(String json) {
    try {
      return JSON.readTree(json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
