package io.tideline.simulator.mvcc;

import com.google.protobuf.ByteString;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.TreeMap;

/** The committed versions of one key, and how each transaction that touched it ended. */
final class History {
  record Version(long startTs, long commitTs, Mutation mutation, long source) {}

  private final NavigableMap<Long, Version> versions = new TreeMap<>();

  /** Commit ts by start ts; 0 for a rollback. */
  private final NavigableMap<Long, Long> outcomes = new TreeMap<>();

  void commit(Version version) {
    outcomes.put(version.startTs, version.commitTs);
    if (version.mutation.changesData()) {
      versions.put(version.commitTs, version);
    }
  }

  void rollBack(long startTs) {
    outcomes.put(startTs, 0L);
  }

  OptionalLong outcome(long startTs) {
    Long commitTs = outcomes.get(startTs);
    return commitTs == null ? OptionalLong.empty() : OptionalLong.of(commitTs);
  }

  /** Empty if the key did not exist then. */
  ByteString valueAt(long ts) {
    Map.Entry<Long, Version> newest = versions.floorEntry(ts);
    return newest == null ? ByteString.EMPTY : newest.getValue().mutation.value();
  }

  boolean changedAfter(long ts) {
    return versions.higherKey(ts) != null;
  }

  List<Version> newestFirstAfter(long ts) {
    return new ArrayList<>(versions.tailMap(ts, false).descendingMap().values());
  }

  /** Keeps what a read at the safe point or later needs. Returns whether nothing is left. */
  boolean collect(long safePoint) {
    Map.Entry<Long, Version> newest = versions.floorEntry(safePoint);
    if (newest != null) {
      boolean deleted = newest.getValue().mutation.equals(Mutation.DELETE);
      versions.headMap(newest.getKey(), deleted).clear();
    }
    outcomes.headMap(safePoint, true).values().removeIf(commitTs -> commitTs <= safePoint);
    return versions.isEmpty() && outcomes.isEmpty();
  }
}
