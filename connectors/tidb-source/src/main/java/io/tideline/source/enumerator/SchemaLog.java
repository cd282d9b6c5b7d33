package io.tideline.source.enumerator;

import io.tideline.codec.catalog.TableChange;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The tables at the global checkpoint, and the changes since. A task failure restores the readers
 * but not the enumerator, which must then send all of this again.
 */
final class SchemaLog {
  private final Map<String, TableChange> tables = new HashMap<>();
  private final Deque<TableChange> later = new ArrayDeque<>();

  void append(List<TableChange> changes) {
    later.addAll(changes);
  }

  void foldUpTo(long globalCheckpoint) {
    while (!later.isEmpty() && later.getFirst().commitTs() <= globalCheckpoint) {
      TableChange change = later.removeFirst();
      if (change.definition() == null) {
        tables.remove(change.name());
      } else {
        tables.put(change.name(), change);
      }
    }
  }

  /** In commit order within each name. */
  List<TableChange> all() {
    List<TableChange> all = new ArrayList<>(tables.values());
    all.addAll(later);
    return all;
  }
}
