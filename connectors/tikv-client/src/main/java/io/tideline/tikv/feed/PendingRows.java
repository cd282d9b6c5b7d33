package io.tideline.tikv.feed;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.tideline.proto.Cdcpb.Row;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A matcher's rows: prewrites by transaction and key, and a queue. Beyond an allowance, they lie in
 * its scratch space. If that drops them, their transactions count as lost, and TiKV must send those
 * again once they are committed.
 */
final class PendingRows {
  private static final byte PREWRITE = 0;
  private static final byte QUEUED = 1;

  private record Lock(long startTs, ByteString key) {}

  private final Scratch scratch;
  private final Allowance allowance;
  private final Map<Lock, Row> parsed = new HashMap<>();
  private long prewritesInScratch;
  private final NavigableMap<Long, Long> countByStartTs = new TreeMap<>();
  private long queued;
  private final Oversized oversized;
  private final NavigableSet<Long> lost = new TreeSet<>();
  private boolean queueLost;

  PendingRows(Scratch scratch, Allowance allowance, Oversized oversized) {
    this.oversized = oversized;
    this.allowance = allowance;
    this.scratch = scratch;
  }

  /**
   * The largest long if there is no prewrite. A lost transaction counts until the resolved ts has
   * passed it.
   */
  long oldestStartTs(long resolvedTs) {
    return Math.min(
        countByStartTs.isEmpty() ? Long.MAX_VALUE : countByStartTs.firstKey(),
        Objects.requireNonNullElse(lost.ceiling(resolvedTs), Long.MAX_VALUE));
  }

  /** Whether a prewrite of this transaction has been dropped. */
  boolean hasLost(long startTs) {
    noteDrop();
    return !lost.isEmpty() && lost.contains(startTs);
  }

  /** After {@link #removePrewriteOf} for the same row. */
  void addPrewrite(Row row) {
    if (hasLost(row.getStartTs()) || oversized.contains(row.getStartTs())) {
      lost.add(row.getStartTs());
      return;
    }
    if (allowance.take(row)) {
      parsed.put(new Lock(row.getStartTs(), row.getKey()), row);
    } else {
      scratch.put(prewriteKey(row), row.toByteArray());
      prewritesInScratch++;
    }
    countByStartTs.merge(row.getStartTs(), 1L, Long::sum);
  }

  /** The one with this row's key and start ts. */
  @Nullable Row removePrewriteOf(Row row) {
    if (!countByStartTs.containsKey(row.getStartTs())) {
      return null;
    }
    Row found = parsed.remove(new Lock(row.getStartTs(), row.getKey()));
    if (found != null) {
      allowance.giveBack(found);
    } else {
      byte[] stored = prewritesInScratch == 0 ? null : scratch.remove(prewriteKey(row));
      if (stored == null) {
        return null;
      }
      prewritesInScratch--;
      found = parse(stored);
    }
    countByStartTs.computeIfPresent(row.getStartTs(), (ts, count) -> count == 1 ? null : count - 1);
    return found;
  }

  void enqueue(Row row) {
    noteDrop();
    scratch.put(queueKey(queued++), row.toByteArray());
  }

  /** Returns false if some of the queue has been dropped. */
  boolean drainQueue(Consumer<Row> consumer) {
    for (long next = 0; next < queued && !queueLost; next++) {
      byte[] stored = scratch.remove(queueKey(next));
      if (stored == null) {
        queueLost = true;
      } else {
        consumer.accept(parse(stored));
      }
    }
    queued = 0;
    return !queueLost;
  }

  private void noteDrop() {
    if (scratch.isDropped()) {
      lost.addAll(countByStartTs.keySet());
      countByStartTs.entrySet().stream()
          .max(Map.Entry.comparingByValue())
          .ifPresent(largest -> oversized.add(largest.getKey()));
      queueLost |= queued > 0;
      clear();
    }
  }

  void clear() {
    parsed.values().forEach(allowance::giveBack);
    parsed.clear();
    prewritesInScratch = 0;
    scratch.clear();
    countByStartTs.clear();
    queued = 0;
  }

  private static byte[] prewriteKey(Row row) {
    ByteBuffer key = ByteBuffer.allocate(1 + Long.BYTES + row.getKey().size());
    row.getKey().copyTo(key.put(PREWRITE).putLong(row.getStartTs()));
    return key.array();
  }

  private static byte[] queueKey(long index) {
    return ByteBuffer.allocate(1 + Long.BYTES).put(QUEUED).putLong(index).array();
  }

  private static Row parse(byte[] stored) {
    try {
      return Row.parseFrom(stored);
    } catch (InvalidProtocolBufferException e) {
      throw new IllegalStateException("A pending write came back damaged from the event store.", e);
    }
  }
}
