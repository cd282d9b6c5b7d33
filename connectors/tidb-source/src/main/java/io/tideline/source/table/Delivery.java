package io.tideline.source.table;

import io.tideline.codec.catalog.SchemaChange;
import io.tideline.core.Failures;
import io.tideline.core.delivery.ChangeBatch;
import io.tideline.core.delivery.Recent;
import io.tideline.core.delivery.TableSchema;
import io.tideline.core.rules.MaskGuard;
import io.tideline.core.rules.RowFilter;
import io.tideline.core.rules.TableRules;
import io.tideline.source.event.SnapshotBatch;
import io.tideline.source.event.TableBatch;
import io.tideline.state.Position;
import io.tideline.state.RawRow;
import io.tideline.state.RowBlock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The rule that every entry point delivers by. Each change passes once, with the schema that held
 * when it committed: replays are dropped, filters are applied, and a gap ends the job. State is
 * touched per batch, never per row. Belongs to one thread.
 */
public final class Delivery {
  /** What is known of the table name that a batch belongs to. */
  public interface State {
    /** The last row or schema change that was delivered. */
    Position delivered(TableBatch batch) throws Exception;

    /** The schema of the next row or change, which is committed at {@code commitTs}. */
    @Nullable TableSchema schemaAt(String name, long commitTs) throws Exception;

    /**
     * @param change the schema change at that position, if it is one
     */
    void advance(String name, Position delivered, @Nullable SchemaChange change) throws Exception;
  }

  private static final Logger LOG = LoggerFactory.getLogger(Delivery.class);

  private final State state;
  private final TableRules rules;
  private final boolean judgesUpdates;
  private final Map<String, RowFilter> filters = new Recent<>(Recent.TABLES);
  private final Counter rowsDelivered;
  private final Counter rowsReplayed;
  private final Counter rowsSkipped;

  public Delivery(State state, TableRules rules, MetricGroup metrics) {
    this.state = state;
    this.rules = rules;
    judgesUpdates = rules.judgesUpdates();
    rowsDelivered = metrics.counter("rowsDelivered");
    rowsReplayed = metrics.counter("rowsReplayed");
    rowsSkipped = metrics.counter("rowsSkipped");
  }

  /** The source never repeats an existing row, so this needs no state. */
  public ChangeBatch deliver(SnapshotBatch batch) {
    TableSchema schema = batch.schema();
    rowsDelivered.inc(batch.rows().size());
    RowBlock rows = filtered(batch.name(), schema, batch.rows());
    return new ChangeBatch(
        batch.name(), Position.NONE, schema, rows, true, null, 0, batch.key(), batch.slice());
  }

  /** Returns null for a batch that is all replay. */
  public @Nullable ChangeBatch deliver(TableBatch batch) throws Exception {
    String name = batch.name();
    Position previous = state.delivered(batch);
    if (batch.previous().isAfter(previous)) {
      throw incompleteState(
          "Table %s goes on from %s, but its checkpoint stands at %s"
              .formatted(name, batch.previous(), previous));
    }
    RowBlock rows = withoutReplays(batch.rows(), previous);
    SchemaChange change = batch.change();
    if (change != null && !Position.afterRowsAt(change.commitTs()).isAfter(previous)) {
      change = null;
    }
    if (rows.isEmpty() && change == null) {
      return batch.completeThrough() < previous.commitTs()
          ? null
          : new ChangeBatch(
              name,
              previous,
              null,
              rows,
              false,
              null,
              batch.completeThrough(),
              name,
              batch.slice());
    }
    Position end = change == null ? rows.last() : Position.afterRowsAt(change.commitTs());
    TableSchema schema =
        previous.equals(Position.NONE)
            ? null
            : state.schemaAt(name, (rows.isEmpty() ? end : rows.first()).commitTs());
    if (!rows.isEmpty()) {
      if (schema == null) {
        throw incompleteState("Table %s has rows but no schema snapshot".formatted(name));
      }
      rows = withoutSkipped(name, rows, previous);
      rowsDelivered.inc(rows.size());
      rows = filtered(name, schema, rows);
    }
    if (change != null) {
      MaskGuard.check(rules, schema == null ? null : schema.definition(), change);
    }
    state.advance(name, end, change);
    return new ChangeBatch(
        name, previous, schema, rows, false, change, batch.completeThrough(), name, batch.slice());
  }

  private RowBlock withoutReplays(RowBlock rows, Position delivered) {
    if (rows.isEmpty() || rows.first().isAfter(delivered)) {
      return rows;
    }
    RowBlock fresh = only(rows, row -> row.position().isAfter(delivered));
    rowsReplayed.inc(rows.size() - fresh.size());
    return fresh;
  }

  private RowBlock withoutSkipped(String name, RowBlock rows, Position previous) {
    if (rules.skippedTxns().isEmpty()) {
      return rows;
    }
    List<RawRow> kept = new ArrayList<>();
    long lastStartTs = previous.startTs();
    for (RawRow row : rows) {
      long startTs = row.position().startTs();
      if (!rules.skippedTxns().contains(startTs)) {
        kept.add(row);
      } else if (startTs != lastStartTs) {
        LOG.warn("Skipping the rows of {} in transaction {}, as asked.", name, startTs);
      }
      lastStartTs = startTs;
    }
    rowsSkipped.inc(rows.size() - kept.size());
    return RowBlock.of(kept);
  }

  private RowBlock filtered(String name, TableSchema schema, RowBlock rows) {
    if (rules.eventFilters().isEmpty()) {
      return rows;
    }
    RowFilter filter =
        filters.computeIfAbsent(
            schema.ts() + name, unused -> new RowFilter(rules, name, schema.definition()));
    if (filter.admitsAll() && !judgesUpdates) {
      return rows;
    }
    return RowBlock.of(
        rows.toList().stream().filter(filter::admits).map(RawRow::narrowed).toList());
  }

  private static RowBlock only(RowBlock rows, Predicate<RawRow> wanted) {
    return RowBlock.of(rows.toList().stream().filter(wanted).toList());
  }

  private static RuntimeException incompleteState(String problem) {
    return Failures.permanent(
        problem
            + ". The keyed state was not restored with the source's: restore a whole checkpoint or savepoint of this feed.");
  }
}
