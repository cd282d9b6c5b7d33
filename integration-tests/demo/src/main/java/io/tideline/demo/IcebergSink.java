package io.tideline.demo;

import io.tideline.harness.destination.SafePoints;
import io.tideline.harness.iceberg.IcebergTarget;
import io.tideline.harness.iceberg.IcebergUnderTest;
import io.tideline.harness.validate.Scope;
import io.tideline.harness.validate.TableContents;
import io.tideline.harness.validate.Verdict;
import io.tideline.simulator.SimulatedCluster;
import io.tideline.simulator.core.Oracle;
import io.tideline.simulator.types.Column;
import io.tideline.simulator.workload.ShopWorkload;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.hadoop.HadoopCatalog;
import org.apache.iceberg.types.Types;

/** Iceberg tables in a Hadoop catalog, which is a directory and needs no server. */
final class IcebergSink implements DemoSink, AutoCloseable {
  private final SimulatedCluster tikv;
  private final Path jobJar;
  private final IcebergTarget lake;

  IcebergSink(SimulatedCluster tikv, Workspace workspace) throws IOException {
    this.tikv = tikv;
    IcebergUnderTest iceberg = new IcebergUnderTest(workspace.dir());
    jobJar = iceberg.jobJar(workspace.root());
    lake =
        iceberg.open(
            "warehouse",
            "&commit-interval=2s" + IcebergUnderTest.EAGER_UPKEEP,
            IcebergUnderTest.SYNCPOINTS);
  }

  @Override
  public String name() {
    return "Iceberg";
  }

  @Override
  public String address() {
    return "Warehouse:     " + lake.warehouse();
  }

  @Override
  public Path jobJar() {
    return jobJar;
  }

  @Override
  public String sinkUri() {
    return lake.sinkUri();
  }

  @Override
  public String config() {
    return lake.config();
  }

  /** An idle table gets no snapshot, so only the safe point can tell. */
  @Override
  public long deliveredTs() {
    long safePoint = SafePoints.positionOf(DemoFeed.ID, tikv.gc().servicePoints());
    return safePoint == 0
        ? 0
        : safePoint + (DemoFeed.GC_RETENTION.toMillis() << Oracle.LOGICAL_BITS);
  }

  @Override
  public String amount() {
    return "Iceberg commits %4d".formatted(lake.commits());
  }

  @Override
  public List<String> samples() throws IOException {
    List<String> lines = new ArrayList<>();
    try (HadoopCatalog catalog = lake.catalog()) {
      for (TableIdentifier name : catalog.listTables(Namespace.of(ShopWorkload.DATABASE))) {
        Table table = catalog.loadTable(name);
        lines.add(
            "%s %s at TiDB's ts %s"
                .formatted(
                    name,
                    table.schema().columns().stream().map(Types.NestedField::name).toList(),
                    table.currentSnapshot().summary().get("tideline.tidb-ts")));
      }
    }
    return lines.stream().sorted().toList();
  }

  @Override
  public Verdict judge(Scope scope, Screen screen) throws IOException {
    screen.announce(
        "Comparing every snapshot and tag, also the expired, with the shop's table at its timestamp.");
    Verdict verdict =
        lake.judge(
            tikv.ledger(),
            scope,
            tikv.tables().stream()
                .map(
                    table ->
                        new TableContents(
                            table.database(),
                            table.name(),
                            table.columns().stream().map(Column::name).toList(),
                            table.rows()))
                .toList());
    Map<String, Long> seen = lake.seen();
    screen.say(
        "    Iceberg's own reader read %d snapshots, %d of them compactions, and %d syncpoints."
            .formatted(
                seen.getOrDefault("snapshots", 0L),
                seen.getOrDefault("compactions", 0L),
                seen.get("tags")));
    return verdict;
  }

  @Override
  public void close() throws IOException {
    lake.close();
  }
}
