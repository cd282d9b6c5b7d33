package io.tideline.demo.soak;

import static io.tideline.simulator.types.Columns.bigint;
import static io.tideline.simulator.types.Columns.integer;
import static io.tideline.simulator.types.Columns.varchar;

import io.tideline.simulator.SimulatedCluster;
import io.tideline.simulator.tidb.Alteration;
import io.tideline.simulator.tidb.DdlJob;
import io.tideline.simulator.tidb.Rename;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.TableSpec;
import io.tideline.simulator.tidb.Transaction;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The bank's DDL, one step of a job between two transfers. What removes rows is done to tables
 * without money: the partitioned journal, and the drafts.
 */
final class BankDdl {
  private static final long FIRST_PARTITION = 1_000_000;
  private static final int STEPS_BETWEEN = 40;

  final Table journal;

  private final SimulatedCluster tikv;
  private final String prefix;
  private final String database;
  private final String outside;
  private final List<Table> books;
  private final Random random;
  private final History history;
  private final Queue<Supplier<DdlJob>> queued = new ArrayDeque<>();
  private @Nullable DdlJob running;
  private Table drafts;
  private boolean draftsOpen = true;
  private boolean draftsCaptured = true;
  private long serial;

  BankDdl(
      SimulatedCluster tikv,
      String prefix,
      String database,
      List<Table> books,
      Random random,
      History history) {
    this.prefix = prefix;
    this.database = database;
    outside = prefix + Bank.OUTSIDE;
    this.tikv = tikv;
    this.books = books;
    this.random = random;
    this.history = history;
    tikv.ddl().createDatabase(outside).finish();
    journal =
        tikv.createTable(
            entries(database, "journal")
                .partitionByRange("id", FIRST_PARTITION, TableSpec.MAXVALUE));
    drafts = tikv.createTable(entries(database, "drafts"));
  }

  void writeJournal(Transaction transfer) {
    int choice = random.nextInt(3);
    if (choice == 0 && draftsOpen) {
      transfer.insert(drafts, ++serial, "draft " + serial);
    } else {
      transfer.insert(journal, ++serial + (choice == 1 ? FIRST_PARTITION : 0), "entry " + serial);
    }
  }

  void step() {
    if (running != null) {
      advance(running);
    } else if (!queued.isEmpty()) {
      if (random.nextInt(4) == 0) {
        running = queued.remove().get();
      }
    } else if (random.nextInt(STEPS_BETWEEN) == 0) {
      queue();
    }
  }

  /** Leaves no job half done, since some are announced only at their end. */
  void finish() {
    while (running != null) {
      advance(running);
    }
  }

  private void advance(DdlJob job) {
    long ts = job.step();
    boolean captured = !drafts.database().equals(outside);
    if (captured && !draftsCaptured) {
      // Rows that arrive with their table count as committed just after it.
      tikv.ledger().addExisting(drafts.database(), drafts.name(), ts + 1, drafts.rows());
    }
    draftsCaptured = captured;
    if (job.isDone()) {
      job.finish();
      running = null;
      if (queued.isEmpty()) {
        draftsOpen = true;
      }
    }
  }

  private void queue() {
    Table book = books.get(random.nextInt(books.size()));
    String name = "n" + ++serial;
    switch (random.nextInt(10)) {
      case 0 ->
          plan(
              "add and drop a column of " + book,
              List.of(
                  () ->
                      book.ddl()
                          .alter(Alteration.addColumnFirst(varchar(name, 20).defaultValue(name))),
                  () -> book.ddl().dropColumn(name)));
      case 1 ->
          plan(
              "add, rewrite and drop a column of " + book,
              List.of(
                  () -> book.ddl().addColumn(integer(name).defaultValue(7)),
                  () -> book.ddl().alter(Alteration.modifyWithRewrite(name, varchar(name, 20))),
                  () -> book.ddl().dropColumn(name)));
      case 2 -> {
        Table other = books.get((books.indexOf(book) + 1) % books.size());
        plan(
            "swap " + book + " and " + other,
            List.of(
                () ->
                    tikv.ddl()
                        .renameTables(
                            new Rename(book, database, "spare"),
                            new Rename(other, database, book.name()),
                            new Rename(book, database, other.name()))));
      }
      case 3 -> plan("rename " + book, List.of(() -> book.ddl().rename(database, name)));
      case 4 ->
          plan(
              "partition " + books.get(0) + " and undo it",
              List.of(
                  () ->
                      books
                          .get(0)
                          .ddl()
                          .partitions()
                          .partitionByRange("id", 50, TableSpec.MAXVALUE),
                  () -> books.get(0).ddl().partitions().removePartitioning()));
      case 5 ->
          plan(
              "truncate the drafts and a partition",
              List.of(
                  () -> drafts.ddl().truncate(),
                  () -> journal.ddl().partitions().truncate("p" + FIRST_PARTITION)));
      case 6 -> {
        draftsOpen = false;
        plan(
            "exchange a partition",
            List.of(() -> journal.ddl().partitions().exchange("p" + FIRST_PARTITION, drafts)));
      }
      case 7 ->
          plan(
              "rename the drafts out of the filter and back",
              List.of(
                  () -> drafts.ddl().rename(outside, "drafts"),
                  () -> drafts.ddl().rename(database, "drafts")));
      case 8 ->
          plan(
              "drop and create the drafts",
              List.of(() -> closeDrafts().ddl().drop(), this::createDrafts));
      default ->
          plan(
              "drop the drafts with database " + name,
              List.of(
                  () -> tikv.ddl().createDatabase(prefix + name),
                  () -> drafts.ddl().rename(prefix + name, "drafts"),
                  () -> {
                    closeDrafts();
                    return tikv.ddl().dropDatabase(prefix + name);
                  },
                  this::createDrafts));
    }
  }

  private void plan(String what, List<Supplier<DdlJob>> jobs) {
    history.note("DDL: " + what);
    queued.addAll(jobs);
  }

  private Table closeDrafts() {
    draftsOpen = false;
    return drafts;
  }

  private DdlJob createDrafts() {
    DdlJob job = tikv.ddl().createTables(entries(database, "drafts"));
    drafts = job.table();
    return job;
  }

  private static TableSpec entries(String database, String name) {
    return TableSpec.table(database, name, bigint("id").primaryKey(), varchar("note", 40));
  }
}
