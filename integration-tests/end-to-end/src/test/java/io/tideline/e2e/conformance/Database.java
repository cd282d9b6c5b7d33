package io.tideline.e2e.conformance;

import io.tideline.harness.validate.Message;
import io.tideline.ledger.Ledger;
import io.tideline.simulator.encoding.RowFormat;
import io.tideline.simulator.tidb.ClusterDdl;
import io.tideline.simulator.tidb.DdlJob;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.TableSpec;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * A scratch database, and others named after it, on the simulator or on a real cluster, in the
 * simulator's vocabulary.
 */
interface Database extends AutoCloseable {
  /** A writer between its prewrite and its commit. */
  interface Prewritten {
    void commitPrimary();

    void commitSecondaries();

    /** It never comes back. */
    void kill();
  }

  record SafePoint(long ts, Duration timeToLive) {}

  static Database open() throws Exception {
    String pd = System.getProperty("tideline.it.pd");
    String jdbc = System.getProperty("tideline.it.jdbc");
    if ((pd == null) != (jdbc == null)) {
      throw new IllegalArgumentException(
          "Give both -Dtideline.it.pd=host:port and -Dtideline.it.jdbc=URL, or neither.");
    }
    return pd == null ? new SimulatedDatabase() : new RealDatabase(pd, jdbc);
  }

  String name();

  String pdAddresses();

  /** The servers and their versions. */
  String servers();

  long now();

  Table create(TableSpec spec);

  /** Runs a DDL, and calls {@code meanwhile} again and again until it is done. */
  void run(Supplier<DdlJob> ddl, Runnable meanwhile);

  default void run(Supplier<DdlJob> ddl) {
    run(ddl, () -> {});
  }

  /** The feed owes the rows that the table has at a timestamp, and has not changed since. */
  void expectRows(Table table, long ts);

  /** The feed owes the rows that the table has just after the last DDL. */
  void expectRowsAfterDdl(Table table);

  ClusterDdl ddl();

  void commit(Mode mode, Write... writes);

  default void commit(Write... writes) {
    commit(Mode.USUAL, writes);
  }

  void rollBack(Mode mode, Write... writes);

  /** Locks new rows of a table of {@code (id, note)}. The first holds the primary lock. */
  Prewritten prewrite(Table table, boolean asyncCommit, String note, long... ids);

  void useRowFormat(Table table, RowFormat format);

  void splitAt(Table table, long id);

  /** The service safe points as PD lists them, by id. */
  Map<String, SafePoint> safePoints();

  /** Returns a timestamp that GC has passed. */
  long collectedTs();

  /**
   * What the database says it committed.
   *
   * @param delivered asked only for what SQL cannot tell, such as the ts that a DDL claims
   */
  Ledger ledger(List<Message> delivered);
}
