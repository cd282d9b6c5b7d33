package io.tideline.ledger;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Everything a workload committed, in no particular order. Thread-safe. */
public final class Ledger {
  private final List<CommittedChange> changes = new ArrayList<>();
  private final List<CommittedDdl> ddls = new ArrayList<>();
  private final List<CommittedTable> tables = new ArrayList<>();

  public synchronized void add(CommittedChange change) {
    changes.add(change);
  }

  /** Rows that a feed owes as a snapshot, which it sends as inserts at {@code ts}. */
  public synchronized void addExisting(
      String database, String table, long ts, Collection<Map<String, @Nullable String>> rows) {
    rows.forEach(row -> changes.add(new CommittedChange(database, table, 0, ts, null, row)));
  }

  public synchronized void add(CommittedDdl ddl) {
    ddls.add(ddl);
  }

  public synchronized void add(CommittedTable table) {
    tables.add(table);
  }

  /** In commit order. Of two for one name and ts, the later holds. */
  public synchronized List<CommittedTable> tables() {
    return List.copyOf(tables);
  }

  public synchronized List<CommittedChange> changes() {
    return List.copyOf(changes);
  }

  public synchronized List<CommittedDdl> ddls() {
    return List.copyOf(ddls);
  }
}
