package io.tideline.source.enumerator;

import io.tideline.source.split.Need;
import io.tideline.source.split.SnapshotPoint;
import io.tideline.source.transport.Messages;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Gives the names that owe rows the ts of their next slice. It is PD's time, which is above all
 * that any earlier attempt has released: a destination may keep those changes, and they lack the
 * ranges of this slice.
 */
final class Turns {
  private static final int AT_ONCE = 1024;

  private final Readers readers;

  /** By name, the ts of its last schema change when it asked. */
  private final Map<String, Long> waiting = new LinkedHashMap<>();

  private boolean asking;

  Turns(Readers readers) {
    this.readers = readers;
  }

  void onNeed(Need need, SchemaLog schemas) {
    waiting.remove(need.name());
    if (need instanceof Need.Turn) {
      waiting.put(need.name(), schemas.changedAt(need.name(), Long.MAX_VALUE));
    }
  }

  /** Whether to ask for PD's time, which {@link #grant} must then be given. */
  boolean beginAsking() {
    boolean due = !asking && !waiting.isEmpty();
    asking |= due;
    return due;
  }

  /**
   * A name waits until the destination has its schema changes. A slice's rows must follow those, so
   * a long DDL in a database would otherwise hold up every checkpoint.
   *
   * @param now also no lower than the schema's resolved ts
   */
  void grant(long now, long confirmedTs) {
    asking = false;
    long ts = SnapshotPoint.freeAfter(now).completeThrough();
    for (String name :
        waiting.entrySet().stream()
            .filter(name -> name.getValue() <= confirmedTs)
            .limit(AT_ONCE)
            .map(Map.Entry::getKey)
            .toList()) {
      waiting.remove(name);
      readers.sendToOwner(name, new Messages.Turn(name, ts));
    }
  }
}
