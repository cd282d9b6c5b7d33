package io.tideline.simulator.tidb;

import com.google.protobuf.ByteString;
import io.tideline.ledger.CommittedChange;
import io.tideline.simulator.core.KeyRange;
import io.tideline.simulator.encoding.Keys;
import io.tideline.simulator.mvcc.Committer;
import io.tideline.simulator.mvcc.Lock;
import io.tideline.simulator.mvcc.Mutation;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A moment that FLASHBACK CLUSTER can return to: its ts, and the workload's picture of it. */
public final class FlashbackPoint {
  private record Named(String name, State state) {}

  private final Catalog catalog;
  private final long ts;
  private final Map<Database, Named> databases = new HashMap<>();
  private final Map<Table, TableInfo> tables = new HashMap<>();
  private final Map<Long, List<Row>> rows = new HashMap<>();

  FlashbackPoint(Catalog catalog) {
    this.catalog = catalog;
    this.ts = catalog.simulation.oracle().next();
    catalog.databases.forEach(one -> databases.put(one, new Named(one.name, one.state)));
    catalog.tables.forEach(one -> tables.put(one, one.info));
    catalog.userIds().forEach(id -> rows.put(id, List.copyOf(catalog.rows(id).values())));
  }

  public long ts() {
    return ts;
  }

  Job plan() {
    requireReadable();
    String sql = "FLASHBACK CLUSTER TO TSO " + ts;
    return new Job(catalog, Action.FLASHBACK_CLUSTER, new Database(0, ""), List.of(), sql)
        .quietStep(State.DELETE_ONLY)
        .step(State.WRITE_ONLY, () -> {})
        .quietStep(State.WRITE_REORGANIZATION)
        .step(State.PUBLIC, this::rewrite);
  }

  private void requireReadable() {
    if (catalog.mvcc.safePoint() > ts) {
      throw new IllegalStateException("GC has passed the flashback point");
    }
  }

  /** Feeds get the rewritten keys as they get a one-phase commit. */
  private void rewrite() {
    requireReadable();
    resolveLocks();
    Map<Long, TableInfo> owners = new HashMap<>();
    catalog.userIds().forEach(id -> owners.computeIfAbsent(id, catalog::owner));
    Committer committer = new Committer(catalog.simulation, catalog.mvcc);
    restoreTables();
    List<Database> changed =
        catalog.databases.stream()
            .filter(one -> !then(one).equals(new Named(one.name, one.state)))
            .toList();
    changed.forEach(one -> catalog.move(one, then(one).state));
    catalog.flush(committer);
    restoreKeys(committer, Keys.CATALOG);
    catalog.userIds().forEach(id -> restoreKeys(committer, Keys.table(id)));
    committer.commitInOnePhase();
    for (long id : catalog.userIds()) {
      List<Row> former = rows.getOrDefault(id, List.of());
      TableInfo owner = owners.get(id);
      if (owner != null) {
        record(committer, owner, id, former);
      }
      catalog.rows(id).clear();
      former.forEach(row -> catalog.rows(id).put(row.identity(), row));
    }
    // Only now, since the ledger has rows under the names from before their commit.
    changed.forEach(one -> one.name = then(one).name);
  }

  private void resolveLocks() {
    for (Lock lock : List.copyOf(catalog.mvcc.locks(KeyRange.ALL))) {
      if (lock.owner().isRunning()) {
        throw new IllegalStateException(
            "End transaction " + lock.startTs() + " before a flashback");
      }
      catalog.mvcc.resolve(lock, lock.owner().commitTs());
    }
    catalog.mvcc.publish();
  }

  private void restoreTables() {
    for (Table table : catalog.tables) {
      TableInfo former = tables.get(table);
      if (former == null) {
        table.change(info -> info.state = State.NONE);
      } else if (!former.equals(table.info)) {
        table.replace(former);
      }
    }
  }

  private void restoreKeys(Committer committer, KeyRange range) {
    for (ByteString key : catalog.mvcc.keys(range)) {
      ByteString former = catalog.mvcc.valueAt(key, ts);
      if (committer.keys().contains(key)
          || !former.equals(catalog.mvcc.valueAt(key, Long.MAX_VALUE))) {
        committer.write(key, former.isEmpty() ? Mutation.DELETE : Mutation.put(former));
      }
    }
  }

  private void record(Committer committer, TableInfo owner, long id, List<Row> former) {
    Map<ByteString, Row> before = byKey(id, catalog.rows(id).values());
    Map<ByteString, Row> after = byKey(id, former);
    for (ByteString key : committer.keys()) {
      Row old = before.get(key);
      Row restored = after.get(key);
      if (old != null || restored != null) {
        catalog.ledger.add(
            new CommittedChange(
                owner.database.name,
                owner.name,
                committer.startTs(),
                committer.commitTs(),
                old == null ? null : old.image(owner),
                restored == null ? null : restored.image(owner)));
      }
    }
  }

  private Named then(Database database) {
    return databases.getOrDefault(database, new Named(database.name, State.NONE));
  }

  private static Map<ByteString, Row> byKey(long id, Collection<Row> rows) {
    return rows.stream()
        .collect(Collectors.toMap(row -> Keys.record(id, row.handle()), row -> row));
  }
}
