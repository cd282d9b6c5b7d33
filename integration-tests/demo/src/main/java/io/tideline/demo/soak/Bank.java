package io.tideline.demo.soak;

import static io.tideline.simulator.types.Columns.bigint;
import static io.tideline.simulator.types.Columns.longtext;
import static io.tideline.simulator.types.Columns.varchar;

import io.tideline.harness.validate.TableContents;
import io.tideline.simulator.SimulatedCluster;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.TableSpec;
import io.tideline.simulator.tidb.Transaction;
import io.tideline.simulator.types.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/**
 * The workload. Every transaction leaves the sum of all balances as it is. One thread calls {@link
 * #step}; the injector's writes go to tables of their own, so that neither waits for the other.
 */
final class Bank implements Workload {
  static final String BALANCE = "balance";
  private static final String DATABASE = "bank";
  static final String OUTSIDE = "outside";

  private static final int ACCOUNTS = 90;
  private static final long OPENING_BALANCE = 1000;
  static final long TOTAL = ACCOUNTS * OPENING_BALANCE;

  private static final int ARCHIVE_TRANSACTIONS = 24;
  private static final int ARCHIVE_ROWS_EACH = 5;
  private static final int ARCHIVE_ROW_BYTES = 20_000;
  private static final int LARGE_ROW_BYTES = 300_000;

  private record Account(Table table, long id, long balance) {
    Account plus(long amount) {
      return new Account(table, id, balance + amount);
    }
  }

  final Table archive;

  private final SimulatedCluster tikv;
  private final Random random;
  private final List<Table> books;
  private final List<Table> vaults;
  private final BankDdl ddl;
  private final String database;
  private final String outside;
  private final @Nullable CoinJar coins;
  private final List<Account> accounts = new ArrayList<>();
  private long lastAccountId;
  private long lastInjectedId;

  /**
   * @param prefix of its databases' names
   * @param keyless whether it has a table without a key too
   */
  Bank(SimulatedCluster tikv, long seed, String prefix, boolean keyless, History history) {
    database = prefix + DATABASE;
    outside = prefix + OUTSIDE;
    this.tikv = tikv;
    random = Fault.random(seed, "bank");
    books =
        List.of(
            tikv.createTable(money("checking", bigint("id"))),
            tikv.createTable(money("savings", bigint("id")).nonClustered()),
            tikv.createTable(money("loans", varchar("id", 20))));
    vaults =
        List.of(
            tikv.createTable(money("vault_in", bigint("id"))),
            tikv.createTable(money("vault_out", bigint("id"))));
    archive = tikv.createTable(database, "archive", bigint("id").primaryKey(), longtext("page"));
    ddl = new BankDdl(tikv, prefix, database, books, random, history);
    coins = keyless ? new CoinJar(tikv, database, Fault.random(seed, "coins")) : null;
    Transaction opening = tikv.begin();
    for (int i = 0; i < ACCOUNTS; i++) {
      accounts.add(new Account(books.get(i % books.size()), ++lastAccountId, OPENING_BALANCE));
      insert(opening, accounts.get(i));
    }
    opening.commit();
  }

  boolean isCaptured(String database, String table) {
    return !database.equals(outside);
  }

  /** The captured tables as they are now. */
  List<TableContents> contents() {
    return contentsOf(
        tikv.tables().stream()
            .filter(table -> isCaptured(table.database(), table.name()))
            .toList());
  }

  static List<TableContents> contentsOf(List<Table> tables) {
    return tables.stream()
        .map(
            table ->
                new TableContents(
                    table.database(),
                    table.name(),
                    table.columns().stream().map(Column::name).toList(),
                    table.rows()))
        .toList();
  }

  /** Returns the ts at which the ledger now expects them. */
  long expectExistingRows() {
    long ts = tikv.now();
    contents()
        .forEach(table -> tikv.ledger().addExisting(database, table.name(), ts, table.rows()));
    return ts;
  }

  @Override
  public List<Table> lastingTables() {
    List<Table> tables = new ArrayList<>(books);
    tables.addAll(vaults);
    tables.add(archive);
    tables.add(ddl.journal);
    return tables;
  }

  void step() throws InterruptedException {
    ddl.step();
    Transaction transaction = begin();
    int from = random.nextInt(ACCOUNTS);
    int to = (from + 1 + random.nextInt(ACCOUNTS - 1)) % ACCOUNTS;
    long amount = 1L + random.nextInt(100);
    Account payer = pay(transaction, accounts.get(from), -amount);
    Account payee = pay(transaction, accounts.get(to), amount);
    ddl.writeJournal(transaction);
    if (coins != null) {
      coins.change(transaction);
    }
    if (end(transaction)) {
      accounts.set(from, payer);
      accounts.set(to, payee);
    }
  }

  void finishDdl() {
    ddl.finish();
  }

  @Override
  public Transaction writeApart(Transaction transaction, Random chance) {
    for (int pairs = 1 + chance.nextInt(20); pairs > 0; pairs--) {
      long amount = 1L + chance.nextInt(100);
      insert(transaction, new Account(vaults.get(0), ++lastInjectedId, amount));
      insert(transaction, new Account(vaults.get(1), lastInjectedId, -amount));
    }
    return transaction;
  }

  /** Now and then as one transaction, which by itself exceeds the disk budget. */
  void fillArchive(Random chance) {
    int merged = chance.nextInt(4) == 0 ? ARCHIVE_TRANSACTIONS / 2 : 1;
    for (int done = 0; done < ARCHIVE_TRANSACTIONS; done += merged, merged = 1) {
      Transaction transaction = tikv.begin();
      for (int row = 0; row < merged * ARCHIVE_ROWS_EACH; row++) {
        archive(transaction, ARCHIVE_ROW_BYTES);
      }
      transaction.commit();
    }
  }

  /** Returns the commit ts. */
  long archiveAtOnce(long bytes) {
    Transaction transaction = tikv.begin();
    for (long written = 0; written < bytes; written += ARCHIVE_ROW_BYTES) {
      archive(transaction, ARCHIVE_ROW_BYTES);
    }
    return transaction.commit();
  }

  /** Large enough for the event store to give it a file of its own. */
  void archiveLargeRow() {
    archive(tikv.begin(), LARGE_ROW_BYTES).commit();
  }

  @Override
  public List<String> split(Random chance) {
    List<Table> tables = List.of(books.get(0), books.get(2), vaults.get(0), archive, ddl.journal);
    List<String> places = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      Table table = tables.get(chance.nextInt(tables.size()));
      String key = Integer.toString(1 + chance.nextInt(2 * ACCOUNTS));
      tikv.faults().splitAt(table, key);
      places.add(table + "/" + key);
    }
    return places;
  }

  private Transaction archive(Transaction transaction, int bytes) {
    String word = "%09d ".formatted(++lastInjectedId);
    return transaction.insert(archive, lastInjectedId, word.repeat(bytes / word.length()));
  }

  private Transaction begin() {
    return switch (random.nextInt(6)) {
      case 0 -> tikv.begin().onePhase();
      case 1 -> tikv.begin().asyncCommit();
      case 2 -> tikv.begin().pessimistic();
      default -> tikv.begin();
    };
  }

  /** Now and then the account gets a new key, or moves to another table. */
  private Account pay(Transaction transaction, Account old, long amount) {
    Account paid = old.plus(amount);
    switch (random.nextInt(12)) {
      case 0 -> {
        paid = new Account(old.table, ++lastAccountId, paid.balance);
        transaction.update(old.table, key(old), Map.of("id", key(paid), BALANCE, paid.balance));
      }
      case 1 -> {
        paid = new Account(books.get(random.nextInt(books.size())), ++lastAccountId, paid.balance);
        insert(transaction.delete(old.table, key(old)), paid);
      }
      default -> transaction.update(old.table, key(old), BALANCE, paid.balance);
    }
    return paid;
  }

  /** Returns whether it committed. Some take their time, so that faults meet them half done. */
  private boolean end(Transaction transaction) throws InterruptedException {
    switch (random.nextInt(8)) {
      case 0 -> {
        transaction.prewriteAllButLast();
        Thread.sleep(random.nextInt(30));
        transaction.rollback();
        return false;
      }
      case 1, 2 -> {
        transaction.prewrite();
        Thread.sleep(random.nextInt(30));
        transaction.commitPrimary();
        Thread.sleep(random.nextInt(30));
        transaction.commitSecondaries();
      }
      default -> transaction.commit();
    }
    return true;
  }

  private static void insert(Transaction transaction, Account account) {
    transaction.insert(account.table, Map.of("id", key(account), BALANCE, account.balance));
  }

  private static String key(Account account) {
    return Long.toString(account.id);
  }

  private TableSpec money(String name, Column id) {
    return TableSpec.table(database, name, id.primaryKey(), bigint(BALANCE).notNull());
  }
}
