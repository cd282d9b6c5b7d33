package io.tideline.mysql.write;

import io.tideline.core.delivery.ChangeBatch;
import io.tideline.mysql.config.MysqlSettings;
import io.tideline.mysql.rows.TableWriter;
import io.tideline.state.RawRow;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * The rows on their way to the target. A lane has at most one transaction at a time, and a
 * transaction takes as many idle lanes of a table as it has room for: a quiet table commits once,
 * and a busy one spreads over the connections. The task thread adds, and workers write.
 */
final class RowPool {
  /** Beyond this the operator takes no more input. A checkpoint waits for so much to be written. */
  private static final long BUDGET_BYTES = 16 << 20;

  private static final long BYTES_BESIDE_A_ROW = 128;
  private static final long TRANSACTION_BYTES = 2 << 20;

  record Entry(int lane, RawRow row) {
    long commitTs() {
      return row.position().commitTs();
    }

    long bytes() {
      return row.bytes() + BYTES_BESIDE_A_ROW;
    }
  }

  /** The rows of one name. They all have one schema, since a change of it waits for them. */
  static final class Table {
    private final Map<Integer, Deque<Entry>> queues = new LinkedHashMap<>();
    private final Set<Integer> busy = new HashSet<>();
    private long bytes;

    /** The commit ts of a transaction whose further rows are yet to be added; zero for none. */
    private long openTs;
  }

  private final RowTransactions transactions;
  private final MysqlSettings settings;
  private final Workers workers;
  private long bytes;

  /** Transactions of changes, each until its lanes are free again. */
  private int underWay;

  RowPool(RowTransactions transactions, MysqlSettings settings, Workers workers) {
    this.transactions = transactions;
    this.settings = settings;
    this.workers = workers;
  }

  /**
   * @param openTs as in {@link Table}
   */
  synchronized void add(Table table, TableWriter writer, List<Entry> rows, long openTs) {
    for (Entry entry : rows) {
      table
          .queues
          .computeIfAbsent(
              settings.wholeTransactions() ? 0 : entry.lane, lane -> new ArrayDeque<>())
          .add(entry);
      table.bytes += entry.bytes();
      bytes += entry.bytes();
    }
    table.openTs = openTs;
    schedule(table, writer);
    notifyAll();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The pool counts what is left.
  synchronized void load(TableWriter writer, ChangeBatch page) {
    long size = page.rows().rowBytes() + page.rows().size() * BYTES_BESIDE_A_ROW;
    bytes += size;
    workers.submit(
        slot -> {
          transactions.load(slot, writer, page);
          return release(size);
        });
  }

  synchronized boolean isEmpty(Table table) {
    return table.bytes == 0 && table.busy.isEmpty();
  }

  /** Whether no transaction is under way, so that every table {@link #isEmpty is empty} too. */
  synchronized boolean isIdle() {
    return bytes == 0 && underWay == 0;
  }

  synchronized boolean isFull() {
    return bytes >= BUDGET_BYTES;
  }

  /** A backlog gets only half, so that it never keeps the operator from its input. */
  synchronized boolean hasRoomForBacklog(Table table) {
    return table.openTs != 0 ? table.bytes < 2 * TRANSACTION_BYTES : bytes < BUDGET_BYTES / 2;
  }

  /** Until a worker has finished something, or for a moment. */
  @SuppressWarnings("WaitNotInLoop") // Each caller loops.
  synchronized void await() throws InterruptedException {
    wait(20);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The pool counts what is left.
  private void schedule(Table table, TableWriter writer) {
    while (true) {
      List<Entry> rows = new ArrayList<>();
      List<Integer> taken = new ArrayList<>();
      for (int queue : List.copyOf(table.queues.keySet())) {
        Deque<Entry> waiting = Objects.requireNonNull(table.queues.get(queue));
        if (!table.busy.contains(queue)
            && (rows.isEmpty() || rows.size() + waiting.size() <= settings.maxTxnRows())) {
          take(waiting, rows);
          taken.add(queue);
          if (waiting.isEmpty()) {
            table.queues.remove(queue);
          }
        }
      }
      if (rows.isEmpty()) {
        return;
      }
      table.busy.addAll(taken);
      long openTs = rows.get(rows.size() - 1).commitTs() == table.openTs ? table.openTs : 0;
      underWay++;
      workers.submit(
          slot -> {
            if (openTs == 0) {
              transactions.change(slot, writer, rows);
              release(table, rows);
            } else {
              transactions.stream(slot, writer, rows, written -> more(table, openTs, written));
            }
            return finish(table, writer, taken);
          });
    }
  }

  private void take(Deque<Entry> waiting, List<Entry> rows) {
    long size = 0;
    while (!waiting.isEmpty()
        && ((rows.size() < settings.maxTxnRows() && size < TRANSACTION_BYTES)
            || (settings.wholeTransactions()
                && waiting.getFirst().commitTs() == rows.get(rows.size() - 1).commitTs()))) {
      size += waiting.getFirst().bytes();
      rows.add(waiting.removeFirst());
    }
  }

  /** The next rows of an open transaction; none at its end. */
  private synchronized List<Entry> more(Table table, long commitTs, List<Entry> written)
      throws InterruptedException {
    release(table, written);
    while (table.openTs == commitTs && table.queues.isEmpty()) {
      wait();
    }
    List<Entry> rows = new ArrayList<>();
    Deque<Entry> waiting = table.queues.getOrDefault(0, new ArrayDeque<>());
    while (!waiting.isEmpty() && waiting.getFirst().commitTs() == commitTs) {
      rows.add(waiting.removeFirst());
    }
    if (waiting.isEmpty()) {
      table.queues.remove(0);
    }
    return rows;
  }

  private synchronized boolean finish(Table table, TableWriter writer, List<Integer> queues) {
    queues.forEach(table.busy::remove);
    underWay--;
    schedule(table, writer);
    notifyAll();
    return true;
  }

  private synchronized void release(Table table, List<Entry> rows) {
    long size = rows.stream().mapToLong(Entry::bytes).sum();
    table.bytes -= size;
    release(size);
  }

  private synchronized boolean release(long size) {
    bytes -= size;
    notifyAll();
    return true;
  }
}
