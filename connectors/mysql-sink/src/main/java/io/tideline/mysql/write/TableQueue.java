package io.tideline.mysql.write;

import io.tideline.codec.catalog.SchemaChange;
import io.tideline.codec.schema.Names;
import io.tideline.core.delivery.ChangeBatch;
import io.tideline.core.destination.Feed;
import io.tideline.mysql.config.MysqlSettings;
import io.tideline.mysql.progress.Applied;
import io.tideline.mysql.progress.Parked;
import io.tideline.mysql.rows.TableWriter;
import io.tideline.state.RawRow;
import io.tideline.state.RowBlock;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One name's way to the target: rows, the schema change after them once they are in, and so on.
 * What cannot go yet waits in the backlog. Runs on the task thread.
 */
final class TableQueue {
  /** What all queues of a subtask share. */
  record Context(
      Feed feed,
      MysqlSettings settings,
      RowPool pool,
      Workers ddl,
      HoldWatch holds,
      Function<ChangeBatch, TableWriter> writers) {}

  /** A transaction that must stay whole is gathered on the heap up to here, and streamed beyond. */
  private static final int GATHERED_BYTES = 4 << 20;

  private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  private record Pending(Parked parked, boolean urgent) {}

  private final String name;
  private final Context context;
  private final Backlog backlog;
  private final RowPool.Table inFlight = new RowPool.Table();

  /** One for each schema change in the backlog. */
  private final Deque<Pending> changes = new ArrayDeque<>(1);

  /** By name, what the target held when the task began, until a schema change passes it. */
  private final Map<String, Applied> applied;

  private long completeThrough;

  /** The commit ts of the first rows that wait; zero if a change comes first, or nothing waits. */
  private long firstRowsTs;

  /** The commit ts of the transaction that is being streamed; zero for none. */
  private long openTs;

  private boolean beforeSlice;
  private @Nullable TableWriter openWriter;
  private @Nullable CompletableFuture<Boolean> step;
  private long retryAt = System.nanoTime();

  TableQueue(String name, Context context, Backlog backlog, Map<String, Applied> applied) {
    this.name = name;
    this.context = context;
    this.backlog = backlog;
    this.applied = applied;
  }

  void restore() throws Exception {
    backlog.restore(this::note);
    settle();
  }

  /**
   * Lets up to two batches go for each that comes. So a backlog shrinks under any load, and a slow
   * target holds the source back instead of filling the disk.
   */
  void accept(ChangeBatch batch) throws Exception {
    note(batch);
    backlog.add(batch);
    if (backlog.size() == 1 || !isStuck()) {
      AtomicInteger left = new AtomicInteger(2);
      advance(() -> left.getAndDecrement() > 0);
    }
  }

  /**
   * @param onlyUrgent whether rows stay unless a checkpoint needs them gone
   */
  void pump(boolean onlyUrgent) throws Exception {
    BooleanSupplier mayRelease =
        () -> (!onlyUrgent || isUrgent()) && context.pool.hasRoomForBacklog(inFlight);
    if (!isStuck() && (firstRowsTs == 0 || mayRelease.getAsBoolean())) {
      advance(mayRelease);
    }
  }

  /**
   * Whether no checkpoint may pass it. Other subtasks begin a load or a slice after the checkpoint
   * that follows its start, a table goes on after the one that follows the end of its ranges, and a
   * transaction that is being streamed is no longer in the backlog.
   */
  boolean isUrgent() {
    return beforeSlice || openTs != 0 || changes.stream().anyMatch(Pending::urgent);
  }

  /** The slice's rows could meet older ones on a unique key, or lack a column. */
  void drainForSlice() {
    beforeSlice = true;
  }

  boolean isWaiting() {
    return backlog.size() > 0;
  }

  long waitingBatches() {
    return backlog.size();
  }

  boolean hasRowsInFlight() {
    return !context.pool.isEmpty(inFlight);
  }

  /** Null if nothing waits. */
  @Nullable Parked parked() {
    if (!isWaiting()) {
      return null;
    }
    Set<String> touches = new HashSet<>(Set.of(name));
    changes.forEach(change -> touches.addAll(change.parked.touches()));
    return new Parked(
        firstTs(),
        firstRowsTs != 0 ? Parked.Phase.ROWS : changes.getFirst().parked.phase(),
        touches);
  }

  private long firstTs() {
    return firstRowsTs != 0 ? firstRowsTs : changes.getFirst().parked.ts();
  }

  private void note(ChangeBatch batch) {
    completeThrough = batch.completeThrough();
    SchemaChange change = batch.change();
    if (change != null) {
      changes.add(
          new Pending(
              Parked.of(change),
              change.bringsRows()
                  || SchemaStep.opens(change, batch.schema() != null)
                  || (change.definition() == null && Names.isRange(name))));
    }
  }

  /** Whether the first batch cannot move, as far as that shows without reading it. */
  private boolean isStuck() {
    if (!isWaiting() || openTs != 0) {
      return !isWaiting();
    }
    if (step != null) {
      return !step.isDone();
    }
    return context.holds.stops(firstTs(), isUrgent())
        || (firstRowsTs == 0
            ? hasRowsInFlight() || System.nanoTime() - retryAt < 0
            : context.settings.wholeTransactions() && firstRowsTs > completeThrough);
  }

  private void advance(BooleanSupplier mayRelease) throws Exception {
    for (ChangeBatch head = backlog.peek(); head != null; head = backlog.peek()) {
      boolean moved;
      if (!head.rows().isEmpty()) {
        moved = advanceRows(head, mayRelease);
      } else {
        if (openTs != 0 && head.completeThrough() >= openTs) {
          release(Objects.requireNonNull(openWriter), RowBlock.EMPTY, 0);
        }
        moved = head.change() == null || pass(head, head.change());
        if (moved) {
          backlog.removeFirst();
        }
      }
      if (!moved) {
        break;
      }
    }
    settle();
  }

  private void settle() throws Exception {
    beforeSlice &= isWaiting();
    ChangeBatch head = backlog.peek();
    firstRowsTs = head == null || head.rows().isEmpty() ? 0 : head.rows().first().commitTs();
    backlog.settle();
  }

  private boolean advanceRows(ChangeBatch head, BooleanSupplier mayRelease) throws Exception {
    long commitTs = head.rows().first().commitTs();
    if (openTs != 0 && commitTs > openTs) {
      release(Objects.requireNonNull(openWriter), RowBlock.EMPTY, 0);
    }
    boolean whole = context.settings.wholeTransactions();
    if (openTs == 0
        && (context.holds.stops(commitTs, isUrgent()) || (whole && commitTs > completeThrough))) {
      return false;
    }
    boolean goesOn = whole && commitTs > head.completeThrough();
    if (goesOn && openTs == 0 && head.rows().rowBytes() < GATHERED_BYTES) {
      joinWithNext(head);
      return true;
    }
    if (!mayRelease.getAsBoolean()) {
      return false;
    }
    long upTo =
        goesOn || openTs != 0
            ? commitTs
            : Math.max(
                commitTs,
                Math.min(context.holds.limit(), whole ? head.completeThrough() : Long.MAX_VALUE));
    RowBlock rows = head.rows().upTo(upTo);
    release(context.writers.apply(head), rows, goesOn ? commitTs : 0);
    byte[] all = head.rows().bytes();
    backlog.replaceFirst(
        withRows(
            head, RowBlock.wrap(Arrays.copyOfRange(all, rows.bytes().length, all.length)), head));
    return true;
  }

  private void joinWithNext(ChangeBatch head) throws Exception {
    backlog.removeFirst();
    ChangeBatch next = Objects.requireNonNull(backlog.peek());
    List<RawRow> rows = head.rows().toList();
    next.rows().forEach(rows::add);
    backlog.replaceFirst(withRows(head, RowBlock.of(rows), next));
  }

  private static ChangeBatch withRows(ChangeBatch start, RowBlock rows, ChangeBatch end) {
    return new ChangeBatch(
        start.name(),
        start.previous(),
        start.schema(),
        rows,
        false,
        end.change(),
        end.completeThrough());
  }

  private void release(TableWriter writer, RowBlock rows, long stillOpenTs) {
    Applied held = applied.getOrDefault(name, Applied.NOTHING);
    List<RowPool.Entry> fresh = new ArrayList<>(rows.size());
    for (RawRow row : rows) {
      int lane = writer.laneOf(row);
      if (!held.covers(lane, row.position())) {
        fresh.add(new RowPool.Entry(lane, row));
      }
    }
    openTs = stillOpenTs;
    openWriter = stillOpenTs == 0 ? null : writer;
    context.pool.add(inFlight, writer, fresh, stillOpenTs);
  }

  /** Returns whether the target has the change. */
  private boolean pass(ChangeBatch batch, SchemaChange change) {
    boolean done = change.commitTs() <= applied.getOrDefault(name, Applied.NOTHING).changeTs();
    if (step != null && step.isDone()) {
      done = step.join();
      step = null;
      if (done) {
        applied.remove(name);
      } else {
        retryAt = System.nanoTime() + RETRY_NANOS;
      }
    }
    if (done) {
      changes.removeFirst();
      return true;
    }
    if (step == null
        && !hasRowsInFlight()
        && System.nanoTime() - retryAt >= 0
        && !context.holds.stops(change.commitTs(), isUrgent())) {
      step =
          context.ddl.submit(slot -> SchemaStep.apply(context.feed, context.settings, slot, batch));
    }
    return false;
  }
}
