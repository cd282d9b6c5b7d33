package io.tideline.simulator.tidb;

import com.google.protobuf.ByteString;
import io.tideline.ledger.CommittedChange;
import io.tideline.simulator.encoding.Keys;
import io.tideline.simulator.mvcc.Committer;
import io.tideline.simulator.mvcc.Mutation;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One transaction's net row changes: turned into keys at once, and recorded when it commits. */
final class RowWrites {
  private static final Mutation INDEX_ENTRY = Mutation.put(ByteString.copyFromUtf8("0"));

  record Placed(long physicalId, Row row) {}

  private record Slot(long physicalId, ByteString identity) {}

  private record Change(long physicalId, @Nullable Row before, @Nullable Row after) {}

  /** Stores whole rows even when nothing changed, and is no change of the workload's. */
  boolean backfill;

  /** Set once a key may have been sent, after which it cannot shrink to a mere lock. */
  boolean flushed;

  private final Catalog catalog;
  private final Committer committer;
  private final Map<ByteString, Change> changes = new LinkedHashMap<>();
  private final Map<Slot, @Nullable Row> overlay = new HashMap<>();

  RowWrites(Catalog catalog, Committer committer) {
    this.catalog = catalog;
    this.committer = committer;
  }

  @Nullable Placed find(Layout layout, ByteString identity) {
    for (long id : layout.ids()) {
      Row row = overlay.getOrDefault(new Slot(id, identity), catalog.rows(id).get(identity));
      if (row != null) {
        return new Placed(id, row);
      }
    }
    return null;
  }

  /** Replaces a row: with no old one an insert, with no new one a delete. */
  void replace(Table table, TableInfo schema, @Nullable Placed old, @Nullable Row row) {
    Placed fresh = row == null ? null : new Placed(schema.layout.route(row), row);
    move(table, schema, old, fresh);
    List<ByteString> oldKeys = indexKeys(schema, old);
    List<ByteString> freshKeys = indexKeys(schema, fresh);
    oldKeys.stream()
        .filter(key -> !freshKeys.contains(key))
        .forEach(key -> committer.write(key, Mutation.DELETE));
    freshKeys.stream()
        .filter(key -> !oldKeys.contains(key))
        .forEach(key -> committer.write(key, INDEX_ENTRY));
    Layout shadow = schema.shadow;
    if (shadow != null) {
      Placed oldCopy = old == null ? null : find(shadow.without(schema.layout), old.row.identity());
      Placed copy =
          row == null || !schema.shadowTakesRows ? null : new Placed(shadow.route(row), row);
      move(table, schema, oldCopy, outside(schema.layout, copy));
    }
  }

  /** Writes one physical row, and nothing else. */
  void move(Table table, TableInfo schema, @Nullable Placed old, @Nullable Placed fresh) {
    if (old != null) {
      overlay.put(new Slot(old.physicalId, old.row.identity()), null);
      changes.put(key(old), new Change(old.physicalId, original(key(old), old.row), null));
      committer.write(key(old), Mutation.DELETE);
    }
    if (fresh != null) {
      ByteString key = key(fresh);
      Row before = original(key, null);
      overlay.put(new Slot(fresh.physicalId, fresh.row.identity()), fresh.row);
      if (before != null
          && !backfill
          && !flushed
          && before.image(schema).equals(fresh.row.image(schema))) {
        changes.remove(key);
        overlay.put(new Slot(fresh.physicalId, before.identity()), before);
        committer.write(key, Mutation.LOCK_ONLY);
      } else {
        changes.put(key, new Change(fresh.physicalId, before, fresh.row));
        committer.write(key, Mutation.put(fresh.row.encode(schema, table.rowFormat, backfill)));
      }
    }
  }

  void lock(Placed row) {
    if (!committer.keys().contains(key(row))) {
      committer.write(key(row), Mutation.LOCK_ONLY);
    }
  }

  /** Updates the workload's rows, and the ledger if a user table now owns them. */
  void commit() {
    for (Change change : changes.values()) {
      if (change.before != null) {
        catalog.rows(change.physicalId).remove(change.before.identity());
      }
    }
    for (Change change : changes.values()) {
      if (change.after != null) {
        catalog.rows(change.physicalId).put(change.after.identity(), change.after);
      }
      TableInfo owner = catalog.owner(change.physicalId);
      if (owner != null && !backfill && (change.before != null || change.after != null)) {
        new CommittedChange(
                owner.database.name,
                owner.name,
                committer.startTs(),
                committer.commitTs(),
                change.before == null ? null : change.before.image(owner),
                change.after == null ? null : change.after.image(owner))
            .splitOn(uniqueColumns(owner))
            .forEach(catalog.ledger::add);
      }
    }
    changes.clear();
  }

  private static List<String> uniqueColumns(TableInfo table) {
    List<Long> ids =
        table.indexes.stream()
            .filter(index -> index.unique() && index.state() == State.PUBLIC)
            .flatMap(index -> index.columns().stream())
            .toList();
    return table.columns.stream()
        .filter(column -> ids.contains(column.id()))
        .map(ColumnInfo::name)
        .toList();
  }

  private @Nullable Row original(ByteString key, @Nullable Row ifUntouched) {
    Change earlier = changes.get(key);
    return earlier == null ? ifUntouched : earlier.before;
  }

  private static ByteString key(Placed placed) {
    return Keys.record(placed.physicalId, placed.row.handle());
  }

  private static List<ByteString> indexKeys(TableInfo schema, @Nullable Placed placed) {
    return placed == null ? List.of() : placed.row.indexKeys(schema, placed.physicalId);
  }

  private static @Nullable Placed outside(Layout layout, @Nullable Placed placed) {
    return placed == null || layout.ids().contains(placed.physicalId) ? null : placed;
  }
}
