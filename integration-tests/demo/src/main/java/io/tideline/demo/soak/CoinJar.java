package io.tideline.demo.soak;

import static io.tideline.simulator.types.Columns.integer;
import static io.tideline.simulator.types.Columns.varchar;

import io.tideline.simulator.SimulatedCluster;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.Transaction;
import java.util.List;
import java.util.Random;

/** A table without a key and with many equal rows, where no upsert can hide a repeat. */
final class CoinJar {
  private static final int OPENING_COINS = 30;
  private static final int KINDS = 8;

  private final Table table;
  private final Random random;

  CoinJar(SimulatedCluster tikv, String database, Random random) {
    this.random = random;
    table = tikv.createTable(database, "coins", integer("cents"), varchar("mint", 10));
    Transaction opening = tikv.begin();
    for (int i = 0; i < OPENING_COINS; i++) {
      add(opening);
    }
    opening.commit();
  }

  void change(Transaction transaction) {
    List<Object> coins = table.keys();
    int choice = random.nextInt(4);
    if (choice < 2 || coins.isEmpty()) {
      add(transaction);
      return;
    }
    Object coin = coins.get(random.nextInt(coins.size()));
    if (choice == 2) {
      transaction.delete(table, coin);
    } else {
      transaction.update(table, coin, "cents", random.nextInt(KINDS));
    }
  }

  private void add(Transaction transaction) {
    transaction.insert(table, random.nextInt(KINDS), random.nextBoolean() ? "north" : null);
  }
}
