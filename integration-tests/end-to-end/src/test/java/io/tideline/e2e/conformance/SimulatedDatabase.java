package io.tideline.e2e.conformance;

import io.tideline.harness.validate.Message;
import io.tideline.ledger.Ledger;
import io.tideline.simulator.SimulatedCluster;
import io.tideline.simulator.encoding.RowFormat;
import io.tideline.simulator.tidb.ClusterDdl;
import io.tideline.simulator.tidb.DdlJob;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.TableSpec;
import io.tideline.simulator.tidb.Transaction;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;

final class SimulatedDatabase implements Database {
  private final SimulatedCluster cluster = SimulatedCluster.builder().start();
  private final String name = "tideline_test_" + UUID.randomUUID().toString().substring(0, 8);

  private long lastDdlTs;

  SimulatedDatabase() {
    cluster.ddl().createDatabase(name).finish();
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public String pdAddresses() {
    return cluster.pdAddresses();
  }

  @Override
  public String servers() {
    return "simulator";
  }

  @Override
  public long now() {
    return cluster.now();
  }

  @Override
  public Table create(TableSpec spec) {
    return cluster.createTable(spec);
  }

  @Override
  public void run(Supplier<DdlJob> ddl, Runnable meanwhile) {
    DdlJob job = ddl.get();
    while (!job.isDone()) {
      meanwhile.run();
      job.step();
    }
    lastDdlTs = job.finish();
  }

  @Override
  public void expectRows(Table table, long ts) {
    cluster.ledger().addExisting(table.database(), table.name(), ts, table.rows());
  }

  @Override
  public void expectRowsAfterDdl(Table table) {
    expectRows(table, lastDdlTs + 1);
  }

  @Override
  public ClusterDdl ddl() {
    return cluster.ddl();
  }

  @Override
  public void commit(Mode mode, Write... writes) {
    begin(mode, writes).commit();
  }

  @Override
  public void rollBack(Mode mode, Write... writes) {
    begin(mode, writes).rollback();
  }

  @Override
  public Prewritten prewrite(Table table, boolean asyncCommit, String note, long... ids) {
    Transaction transaction = asyncCommit ? cluster.begin().asyncCommit() : cluster.begin();
    for (long id : ids) {
      transaction.insert(table, id, note);
    }
    transaction.prewrite();
    return new Prewritten() {
      @Override
      public void commitPrimary() {
        transaction.commitPrimary();
      }

      @Override
      public void commitSecondaries() {
        transaction.commitSecondaries();
      }

      @Override
      public void kill() {
        transaction.abandon();
      }
    };
  }

  @Override
  public void useRowFormat(Table table, RowFormat format) {
    table.useRowFormat(format);
  }

  @Override
  public void splitAt(Table table, long id) {
    cluster.faults().splitAt(table, id);
  }

  @Override
  public Map<String, SafePoint> safePoints() {
    Map<String, SafePoint> points = new HashMap<>();
    cluster
        .gc()
        .servicePoints()
        .forEach((id, ts) -> points.put(id, new SafePoint(ts, cluster.gc().timeToLive(id))));
    return points;
  }

  @Override
  public long collectedTs() {
    return cluster.gc().collect(Duration.ofMinutes(10)) - 1;
  }

  @Override
  public Ledger ledger(List<Message> delivered) {
    return cluster.ledger();
  }

  @Override
  public void close() {
    cluster.close();
  }

  private Transaction begin(Mode mode, Write... writes) {
    Transaction transaction = mode.applyTo(cluster.begin());
    List.of(writes).forEach(write -> write.applyTo(transaction));
    return transaction;
  }
}
