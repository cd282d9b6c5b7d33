package io.tideline.mysql.write;

import io.tideline.codec.key.Handles;
import io.tideline.core.delivery.ChangeBatch;
import io.tideline.core.delivery.SliceMark;
import io.tideline.core.destination.SendMetrics;
import io.tideline.mysql.config.MysqlSettings;
import io.tideline.mysql.jdbc.Session;
import io.tideline.mysql.progress.Applied;
import io.tideline.mysql.progress.LoadedRanges;
import io.tideline.mysql.progress.NameRow;
import io.tideline.mysql.progress.Slot;
import io.tideline.mysql.rows.TableWriter;
import io.tideline.state.Position;
import io.tideline.state.RawRow;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import org.apache.flink.metrics.MetricGroup;

/** The target's transactions that write rows, each with the progress that it makes. Thread-safe. */
class RowTransactions {
  /** Hands over the rest of a transaction that is too large for the heap. */
  interface Rest {
    /** Empty at its end. */
    List<RowPool.Entry> after(List<RowPool.Entry> written) throws InterruptedException;
  }

  private interface Rows {
    void write(Session session, boolean singly) throws SQLException;
  }

  private final String feed;
  private final boolean locking;
  private final LongAdder rowsWritten = new LongAdder();
  private final SendMetrics sent;
  private final LongAdder commits = new LongAdder();

  RowTransactions(String feed, MysqlSettings settings, MetricGroup metrics) {
    this.feed = feed;
    locking = !settings.optimistic();
    sent = new SendMetrics(metrics);
    metrics.gauge("rowsWritten", rowsWritten::sum);
    metrics.gauge("transactionsCommitted", commits::sum);
  }

  void change(Slot slot, TableWriter writer, List<RowPool.Entry> rows) throws SQLException {
    commit(slot, locking, (session, singly) -> write(session, writer, rows, singly));
    onWritten(rows.size(), rows.stream().mapToLong(entry -> entry.row().bytes()).sum());
  }

  /** Its rows are not kept, so a failure restarts the job, which has them in its checkpoint. */
  void stream(Slot slot, TableWriter writer, List<RowPool.Entry> first, Rest rest)
      throws SQLException {
    AtomicBoolean begun = new AtomicBoolean();
    slot.commitOnce(
        true,
        session -> {
          if (begun.getAndSet(true)) {
            throw new IllegalStateException(
                "The target broke off a large transaction of %s. The job restarts to send it again."
                    .formatted(writer.name()));
          }
          try {
            for (List<RowPool.Entry> rows = first; !rows.isEmpty(); rows = rest.after(rows)) {
              session.execute("SAVEPOINT part");
              try {
                write(session, writer, rows, false);
              } catch (SQLException e) {
                if (!TableWriter.isOfSomeRow(e)) {
                  throw e;
                }
                session.execute("ROLLBACK TO SAVEPOINT part");
                write(session, writer, rows, true);
              }
              onWritten(rows.size(), rows.stream().mapToLong(entry -> entry.row().bytes()).sum());
            }
          } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("The job is closing.", e);
          }
        });
    commits.increment();
  }

  void load(Slot slot, TableWriter writer, ChangeBatch page) throws SQLException {
    long ts = Objects.requireNonNull(page.schema()).ts();
    List<RawRow> rows = page.rows().toList();
    // With no key to collide on, two attempts that send one page must take turns.
    commit(
        slot,
        locking || writer.isKeyless(),
        (session, singly) -> {
          NameRow name = NameRow.read(session, feed, page.name(), writer.isKeyless());
          // Only the restore of an older savepoint reads a load again that later changes have
          // followed.
          if (name.loadedTs() < ts
              && name.changeTs() < ts
              && !Applied.hasRowAfter(session, feed, page.name(), ts)) {
            SliceMark resent = page.slice();
            if (resent == null) {
              writer.load(
                  session,
                  new LoadedRanges(feed, page.name(), ts).claim(session, rows),
                  name.hadRows(),
                  singly);
            } else {
              // The table stands still during a slice, so writing a page twice changes nothing.
              for (Handles range : resent.replaced()) {
                writer.clear(session, range);
              }
              writer.load(session, rows, true, singly);
            }
          }
        });
    onWritten(rows.size(), page.rows().rowBytes());
  }

  private void onWritten(long rows, long bytes) {
    rowsWritten.add(rows);
    sent.onSent(rows, bytes);
  }

  private void commit(Slot slot, boolean locks, Rows rows) throws SQLException {
    try {
      slot.commitOnce(locks, session -> rows.write(session, false));
    } catch (SQLException e) {
      if (!TableWriter.isOfSomeRow(e)) {
        throw e;
      }
      slot.commitOnce(true, session -> rows.write(session, true));
    }
    commits.increment();
  }

  private void write(Session session, TableWriter writer, List<RowPool.Entry> rows, boolean singly)
      throws SQLException {
    Map<Integer, List<RawRow>> byLane = new TreeMap<>();
    Map<Integer, Position> positions = new TreeMap<>();
    for (RowPool.Entry entry : rows) {
      byLane.computeIfAbsent(entry.lane(), lane -> new ArrayList<>()).add(entry.row());
      positions.put(entry.lane(), entry.row().position());
    }
    writer.change(session, byLane.values(), singly);
    Applied.write(session, feed, writer.name(), positions);
  }
}
