package io.tideline.ledger;

import java.util.ArrayList;
import java.util.List;

/** Everything a workload committed, in no particular order. Thread-safe. */
public final class Ledger {
  private final List<CommittedChange> changes = new ArrayList<>();
  private final List<CommittedDdl> ddls = new ArrayList<>();

  public synchronized void add(CommittedChange change) {
    changes.add(change);
  }

  public synchronized void add(CommittedDdl ddl) {
    ddls.add(ddl);
  }

  public synchronized List<CommittedChange> changes() {
    return List.copyOf(changes);
  }

  public synchronized List<CommittedDdl> ddls() {
    return List.copyOf(ddls);
  }
}
