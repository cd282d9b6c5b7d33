package io.tideline.mysql.write;

import io.tideline.core.delivery.ChangeBatch;
import io.tideline.core.delivery.Recent;
import io.tideline.core.delivery.SliceMark;
import io.tideline.core.delivery.TableSchema;
import io.tideline.core.destination.Confirmation;
import io.tideline.core.destination.Feed;
import io.tideline.mysql.config.MysqlSettings;
import io.tideline.mysql.jdbc.Link;
import io.tideline.mysql.progress.Applied;
import io.tideline.mysql.progress.Claim;
import io.tideline.mysql.progress.FeedRow;
import io.tideline.mysql.progress.NameRow;
import io.tideline.mysql.progress.Parked;
import io.tideline.mysql.progress.ProgressTables;
import io.tideline.mysql.progress.Slot;
import io.tideline.mysql.progress.Stamp;
import io.tideline.mysql.rows.TableWriter;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.jspecify.annotations.Nullable;

/**
 * One subtask's writing. At a checkpoint each batch that it has taken is either committed in the
 * target, or in a backlog that the target lists as {@link Parked}. Runs on the task thread.
 */
final class TargetWriter implements AutoCloseable {
  private static final int DDL_CONNECTIONS = 8;

  private final Feed feed;
  private final MysqlSettings settings;
  private final Function<String, Backlog> backlogs;
  private final Claim claim;
  private final Slot control;
  private final Workers rowWorkers;
  private final TableQueue.Context context;
  private final Map<String, TableWriter> writers = new Recent<>(Recent.TABLES);

  /** The names that have anything under way. */
  private final Map<String, TableQueue> queues = new HashMap<>();

  private final Set<String> waiting = new LinkedHashSet<>();
  private final Map<String, Applied> applied = new HashMap<>();
  private final Map<String, Parked> listed = new HashMap<>();

  /** By name, the ts of each slice that has begun since the last checkpoint. */
  private final Map<String, Long> begunSlices = new HashMap<>();

  private volatile long waitingBatches;

  /**
   * @param holdPatience how long tables stand still for a consistent cut
   */
  TargetWriter(
      Feed feed,
      MysqlSettings settings,
      int subtasks,
      Duration holdPatience,
      Function<String, Backlog> backlogs,
      MetricGroup metrics) {
    this.feed = feed;
    this.settings = settings;
    this.backlogs = backlogs;
    MysqlSettings.Access access = settings.access();
    claim = new Claim(feed, settings);
    control = claim.addSlot(new Link(access));
    rowWorkers =
        new Workers(
            "mysql-rows",
            (settings.workers() + subtasks - 1) / subtasks,
            claim,
            access,
            access.readTimeout());
    context =
        new TableQueue.Context(
            feed,
            settings,
            new RowPool(new RowTransactions(feed.id(), settings, metrics), settings, rowWorkers),
            new Workers("mysql-ddl", DDL_CONNECTIONS, claim, access, Duration.ZERO),
            new HoldWatch(feed, settings, holdPatience),
            this::writerOf);
    metrics.gauge("backlogBatches", () -> waitingBatches);
  }

  /**
   * @param restored null without state
   * @param backlogged the names that have a backlog in that state
   */
  void start(
      KeyGroupRange groups,
      Predicate<String> isOwn,
      @Nullable Stamp restored,
      Collection<String> backlogged)
      throws Exception {
    Link link = control.link();
    link.retrying(
        session -> {
          ProgressTables.create(session);
          return true;
        });
    context
        .holds()
        .start(
            link.transaction(
                session -> {
                  claim.take(session, groups, restored);
                  return Objects.requireNonNull(FeedRow.read(session, feed.id()));
                }));
    applied.putAll(link.retrying(session -> Applied.read(session, feed.id(), isOwn)));
    listed.putAll(link.retrying(session -> Parked.read(session, feed.id())));
    listed.keySet().removeIf(isOwn.negate());
    for (String name : backlogged) {
      queueOf(name).restore();
      waiting.add(name);
    }
  }

  void accept(ChangeBatch batch) throws Exception {
    check();
    while (context.pool().isFull()) {
      pump(false);
      context.pool().await();
    }
    if (batch.existing()) {
      if (!batch.rows().isEmpty() || batch.slice() != null) {
        context.pool().load(writerOf(batch), batch);
      }
      return;
    }
    TableQueue queue = queueOf(batch.name());
    if (SliceMark.BEGINS.equals(batch.slice())) {
      queue.drainForSlice();
      begunSlices.put(batch.name(), batch.completeThrough() + 1);
    }
    queue.accept(batch);
    if (queue.isWaiting()) {
      waiting.add(batch.name());
    }
  }

  /**
   * Moves the backlogs on.
   *
   * @param onlyUrgent whether their rows stay unless a checkpoint needs them gone
   */
  void pump(boolean onlyUrgent) throws Exception {
    check();
    long batches = 0;
    for (Iterator<String> names = waiting.iterator(); names.hasNext(); ) {
      TableQueue queue = queueOf(names.next());
      queue.pump(onlyUrgent);
      batches += queue.waitingBatches();
      if (!queue.isWaiting()) {
        names.remove();
      }
    }
    waitingBatches = batches;
    list(listed.keySet());
  }

  /** For a checkpoint. Returns the commit ts up to which nothing is left in a backlog. */
  long flush() throws Exception {
    while (true) {
      // An urgent change may have to follow another name's rows, so those go too while one waits.
      pump(waiting.stream().noneMatch(name -> queueOf(name).isUrgent()));
      if (context.pool().isIdle() && waiting.stream().noneMatch(name -> queueOf(name).isUrgent())) {
        break;
      }
      context.pool().await();
    }
    list(waiting);
    list(listed.keySet());
    if (!listed.keySet().containsAll(waiting)) {
      // Another name's DDL would not wait for that backlog.
      throw new IllegalStateException(
          "A table's backlog is not listed in the target. The job restarts; report this.");
    }
    queues.keySet().retainAll(waiting);
    if (!begunSlices.isEmpty()) {
      control.commitOnce(true, session -> NameRow.beginSlices(session, feed.id(), begunSlices));
      begunSlices.clear();
    }
    return listed.values().stream()
        .mapToLong(parked -> parked.ts() - 1)
        .min()
        .orElse(Confirmation.EVERYTHING);
  }

  /** For the end of the input. */
  void drain() throws Exception {
    while (!waiting.isEmpty()) {
      context.holds().giveUp();
      pump(false);
      context.pool().await();
    }
    flush();
  }

  /** Call after {@link #flush}. */
  Stamp stamp() throws SQLException {
    return control.link().transaction(claim::stamp);
  }

  @Override
  public void close() {
    control.link().close();
    rowWorkers.close();
    context.ddl().close();
    context.holds().close();
  }

  private void check() {
    rowWorkers.check();
    context.ddl().check();
  }

  /** A name with rows in flight keeps its entry, since the next would count those rows as done. */
  private void list(Collection<String> names) throws SQLException {
    List<String> stale = new ArrayList<>();
    Map<String, Parked> fresh = new HashMap<>();
    for (String name : names) {
      TableQueue queue = queues.get(name);
      Parked parked = queue == null ? null : queue.parked();
      if ((queue == null || !queue.hasRowsInFlight())
          && !Objects.equals(parked, listed.get(name))) {
        if (listed.containsKey(name)) {
          stale.add(name);
        }
        if (parked != null) {
          fresh.put(name, parked);
        }
      }
    }
    if (!stale.isEmpty() || !fresh.isEmpty()) {
      control.commitOnce(true, session -> Parked.write(session, feed.id(), stale, fresh));
      stale.forEach(listed::remove);
      listed.putAll(fresh);
    }
  }

  private TableQueue queueOf(String name) {
    return queues.computeIfAbsent(
        name, unused -> new TableQueue(name, context, backlogs.apply(name), applied));
  }

  private TableWriter writerOf(ChangeBatch batch) {
    TableSchema schema = Objects.requireNonNull(batch.schema());
    return writers.computeIfAbsent(
        schema.ts() + (batch.existing() ? " existing " : " ") + batch.name(),
        unused -> new TableWriter(batch.name(), schema.definition(), settings, feed.decoding()));
  }
}
