package io.tideline.source.reader;

import io.tideline.codec.catalog.TableChange;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.key.RecordKeys;
import io.tideline.source.event.TableBatch;
import io.tideline.source.split.TableSplit;
import io.tideline.state.Position;
import io.tideline.state.RawRow;
import io.tideline.state.store.EventStore;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One table name's timeline: rows up to the next schema change, that change, and so on. It pulls
 * only the physical ids of the definition that it has reached. Runs on the task thread.
 */
final class TableFeed {
  /** Small enough for a checkpoint to fall inside a huge transaction. */
  private static final long BATCH_BYTES = 256 << 10;

  private final Puller puller;
  private final EventStore.TableLog log;
  private final Consumer<TableFeed> wake;
  private final Deque<TableChange> changes = new ArrayDeque<>();
  private final Map<Long, PhysicalFeed> feeds = new HashMap<>();
  private TableSplit split;
  private long releasedTs;
  private boolean opened;

  /**
   * @param wake called, on any thread, when there may be more to release
   */
  TableFeed(
      TableSplit split,
      long globalCheckpoint,
      Puller puller,
      EventStore.TableLog log,
      Consumer<TableFeed> wake) {
    this.split = split;
    this.releasedTs = Math.max(split.startTs(), globalCheckpoint);
    this.puller = puller;
    this.log = log;
    this.wake = wake;
  }

  TableSplit split() {
    return split;
  }

  /** Everything up to here has been emitted. */
  long releasedTs() {
    return releasedTs;
  }

  void add(TableChange change) {
    changes.add(change);
  }

  /** Whether the name has no table, and no restore from here on would replay its last batch. */
  boolean canRetire(long globalCheckpoint) {
    return (opened || globalCheckpoint >= releasedTs)
        && feeds.isEmpty()
        && changes.isEmpty()
        && split.lastEmitted().commitTs() <= globalCheckpoint;
  }

  /** Returns the next batch, if one is ready. */
  @Nullable TableBatch poll(long schemaResolvedTs) {
    if (!opened) {
      return schemaResolvedTs < releasedTs ? null : open();
    }
    TableChange next = changes.peek();
    long bound = next == null ? schemaResolvedTs : Math.min(schemaResolvedTs, next.commitTs());
    for (PhysicalFeed feed : feeds.values()) {
      bound = Math.min(bound, feed.resolvedTs());
    }
    if (bound <= releasedTs) {
      return null;
    }
    EventStore.Page page = log.take(bound, BATCH_BYTES);
    List<RawRow> rows = page.rows().stream().filter(this::isOwn).toList();
    if (!page.complete()) {
      releasedTs = page.rows().get(page.rows().size() - 1).position().commitTs() - 1;
      wake.accept(this);
    } else {
      releasedTs = bound;
      if (next != null && next.commitTs() == bound) {
        changes.remove();
        switchTo(next.definition());
        return emit(rows, next, Position.afterRowsAt(bound));
      }
    }
    return rows.isEmpty() ? null : emit(rows, null, rows.get(rows.size() - 1).position());
  }

  /** Catches up with the changes that were emitted before a restore, and starts pulling. */
  private @Nullable TableBatch open() {
    opened = true;
    TableDefinition definition = null;
    while (!changes.isEmpty() && changes.getFirst().commitTs() <= releasedTs) {
      definition = changes.remove().definition();
    }
    switchTo(definition);
    if (definition == null || !split.lastEmitted().equals(Position.NONE)) {
      return null;
    }
    TableChange firstSchema = new TableChange(split.name(), releasedTs, definition, null);
    return emit(List.of(), firstSchema, Position.afterRowsAt(releasedTs));
  }

  private void switchTo(@Nullable TableDefinition definition) {
    Set<Long> ids = definition == null ? Set.of() : Set.copyOf(definition.physicalIds());
    feeds.forEach(
        (id, feed) -> {
          if (!ids.contains(id)) {
            feed.close();
          }
        });
    feeds.keySet().retainAll(ids);
    if (feeds.isEmpty()) {
      log.clear();
    }
    for (Long joined : ids) {
      feeds.computeIfAbsent(
          joined, id -> PhysicalFeed.open(puller, id, releasedTs, log, () -> wake.accept(this)));
    }
    wake.accept(this);
  }

  /** A writer that is one schema version behind can still commit to an id that has left. */
  private boolean isOwn(RawRow row) {
    return feeds.containsKey(RecordKeys.physicalId(row.key()));
  }

  private TableBatch emit(List<RawRow> rows, @Nullable TableChange change, Position last) {
    Position previous = split.lastEmitted();
    split = new TableSplit(split.name(), releasedTs, last.isAfter(previous) ? last : previous);
    return new TableBatch(split.name(), previous, rows, change);
  }
}
