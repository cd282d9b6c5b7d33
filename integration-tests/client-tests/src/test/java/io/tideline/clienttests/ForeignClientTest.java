package io.tideline.clienttests;

import static io.tideline.simulator.types.Columns.bigint;
import static io.tideline.simulator.types.Columns.decimal;
import static io.tideline.simulator.types.Columns.integer;
import static io.tideline.simulator.types.Columns.varchar;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.tideline.ledger.CommittedChange;
import io.tideline.simulator.SimulatedCluster;
import io.tideline.simulator.core.Sent;
import io.tideline.simulator.encoding.RowFormat;
import io.tideline.simulator.region.Regions;
import io.tideline.simulator.tidb.DdlJob;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.TableSpec;
import io.tideline.simulator.tidb.Transaction;
import io.tideline.simulator.workload.ShopWorkload;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.tikv.common.TiConfiguration;
import org.tikv.common.TiSession;
import org.tikv.common.catalog.Catalog;
import org.tikv.common.codec.TableCodec;
import org.tikv.common.key.RowKey;
import org.tikv.common.meta.TiColumnInfo;
import org.tikv.common.meta.TiDBInfo;
import org.tikv.common.meta.TiPartitionDef;
import org.tikv.common.meta.TiTableInfo;
import org.tikv.kvproto.Errorpb;
import org.tikv.txn.KVClient;

/**
 * Holds the simulator against tikv-client-java, which has protocol classes and codecs of its own.
 */
@Timeout(90)
class ForeignClientTest {
  private SimulatedCluster sim;
  private TiSession session;

  @BeforeEach
  void connect() {
    sim = SimulatedCluster.builder().start();
    TiConfiguration options = TiConfiguration.createDefault(sim.pdAddresses());
    // Its defaults are 200 ms and less, which a busy test machine exceeds.
    options.setTimeout(30_000).setScanTimeout(30_000);
    // Forwarding rests on gRPC health checks, which the simulator does not serve.
    options.setEnableGrpcForward(false);
    session = TiSession.create(options);
  }

  @AfterEach
  void close() throws Exception {
    session.close();
    sim.close();
  }

  @Test
  void listsTheCatalog() {
    ShopWorkload shop = new ShopWorkload(sim, 1);
    shop.steps(20);
    shop.createReviews();
    shop.addCustomerTier();
    shop.dropOrderNote();
    shop.products().rename("test", "Goods");

    try (Catalog catalog = session.getCatalog()) {
      assertThat(catalog.listDatabases())
          .extracting(TiDBInfo::getName)
          .containsExactlyInAnyOrder("mysql", "test", "shop");
      assertThat(catalog.listTables(catalog.getDatabase("shop"))).hasSize(4);
      assertThat(catalog.listTables(catalog.getDatabase("mysql")))
          .extracting(TiTableInfo::getName)
          .containsExactlyInAnyOrder("tidb", "tidb_ddl_job", "tidb_ddl_history");
      for (Table table : shop.tables()) {
        TiTableInfo listed = catalog.getTable(table.database(), table.name());
        assertThat(listed.getId()).isEqualTo(table.id());
        assertThat(listed.getColumns())
            .extracting(TiColumnInfo::getName, column -> column.getType().isNotNull())
            .isEqualTo(
                table.columns().stream().map(one -> tuple(one.name(), !one.nullable())).toList());
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void scansTheRowsOfTheLedger(RowFormat format) {
    Table plain = sim.createTable(spec("plain")).useRowFormat(format);
    Table parted =
        sim.createTable(spec("parted").partitionByRange("id", 100, TableSpec.MAXVALUE))
            .useRowFormat(format);
    Random random = new Random(format.name().hashCode());
    for (Table table : List.of(plain, parted)) {
      churn(table, random);
      assertScanEqualsLedger(table);
      // Its region cache is now out of date.
      sim.faults().splitAt(table, 50);
      sim.faults().moveLeader(table);
      churn(table, random);
      assertScanEqualsLedger(table);
    }
    assertThat(sim.sent(Sent.READ_REGION_ERROR)).isPositive();
  }

  @Test
  void findsEveryRowAfterPartitionsWereReorganizedUnderWrites() {
    Table table = sim.createTable(spec("t"));
    Random random = new Random(1);
    churn(table, random);
    DdlJob job = table.ddl().partitions().partitionByRange("id", 0, 100, TableSpec.MAXVALUE);
    while (!job.isDone()) {
      job.step();
      churn(table, random);
    }
    job.finish();
    sim.gc().collect();
    assertScanEqualsLedger(table);
  }

  @Test
  void resolvesTheLocksOfDeadWriters() {
    Table table = sim.createTable(spec("t"));
    sim.begin().insert(table, 1, "committed").insert(table, 2, "committed").commitPrimary();
    sim.begin().insert(table, 3, "lost").insert(table, 4, "lost").prewrite().abandon();
    sim.advanceClock(Duration.ofSeconds(4));

    assertScanEqualsLedger(table);
    assertThat(sim.locks(table)).isZero();
  }

  @Test
  void readsTheErrorOfAStoreThatIsNotTheOneAskedFor() throws Exception {
    var error = Errorpb.Error.parseFrom(Regions.storeNotMatch(1, 2).toByteArray());
    assertThat(error.getStoreNotMatch().getRequestStoreId()).isOne();
    assertThat(error.getStoreNotMatch().getActualStoreId()).isEqualTo(2);
  }

  /** Only types that this client decodes as canal-json prints them. */
  private static TableSpec spec(String name) {
    return TableSpec.table(
        "test",
        name,
        bigint("id").primaryKey(),
        varchar("v", 300),
        integer("n"),
        decimal("d", 10, 2));
  }

  private void churn(Table table, Random random) {
    Set<Long> present = ledgerRows(table).keySet();
    Transaction transaction = sim.begin();
    for (long id : random.longs(-20, 200).distinct().limit(60).toArray()) {
      Map<String, Object> row = table.randomRow(random);
      row.put("id", id);
      // This client fails on a row of format 1 that has no value at all.
      row.put("n", random.nextInt());
      if (!present.contains(id)) {
        transaction.insert(table, row);
      } else if (random.nextBoolean()) {
        transaction.update(table, id, row);
      } else {
        transaction.delete(table, id);
      }
    }
    transaction.commit();
  }

  private void assertScanEqualsLedger(Table table) {
    TiTableInfo listed = session.getCatalog().getTable(table.database(), table.name());
    List<Long> physicalIds =
        listed.isPartitionEnabled()
            ? listed.getPartitionInfo().getDefs().stream().map(TiPartitionDef::getId).toList()
            : List.of(listed.getId());
    long version = session.getTimestamp().getVersion();
    List<Map<String, String>> rows = new ArrayList<>();
    try (KVClient client = session.createKVClient()) {
      for (long id : physicalIds) {
        client
            .scan(
                RowKey.createMin(id).toByteString(),
                RowKey.createBeyondMax(id).toByteString(),
                version)
            .forEach(
                pair ->
                    rows.add(
                        decode(
                            listed, pair.getKey().toByteArray(), pair.getValue().toByteArray())));
      }
    }
    assertThat(rows).isNotEmpty().isEqualTo(List.copyOf(ledgerRows(table).values()));
  }

  private static Map<String, String> decode(TiTableInfo table, byte[] key, byte[] value) {
    Object[] values = TableCodec.decodeObjects(value, RowKey.decode(key).getHandle(), table);
    Map<String, String> row = new HashMap<>();
    for (int i = 0; i < values.length; i++) {
      row.put(table.getColumn(i).getName(), Objects.toString(values[i], null));
    }
    return row;
  }

  private Map<Long, Map<String, String>> ledgerRows(Table table) {
    Map<Long, Map<String, String>> rows = new TreeMap<>();
    sim.ledger().changes().stream()
        .filter(change -> change.table().equals(table.name()))
        .sorted(Comparator.comparingLong(CommittedChange::commitTs))
        .forEach(change -> rows.compute(Change.of(change).id(), (id, old) -> change.after()));
    return rows;
  }
}
