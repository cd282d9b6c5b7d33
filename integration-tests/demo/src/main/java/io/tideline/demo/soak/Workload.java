package io.tideline.demo.soak;

import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.Transaction;
import java.util.List;
import java.util.Random;

/** What faults need of the tables that a feed reads. */
interface Workload {
  /** Those that no DDL drops. */
  List<Table> lastingTables();

  /** Splits the regions of clustered tables, and says where. */
  List<String> split(Random chance);

  /** Writes new rows, which no other transaction will ever touch. */
  Transaction writeApart(Transaction transaction, Random chance);
}
