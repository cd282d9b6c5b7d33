package io.tideline.codec.key;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Consecutive rows of a table that is clustered by an integer key, in TiKV's order. That order is
 * signed, also for an unsigned column. Both ends are included.
 */
public record Handles(long first, long last) {
  /**
   * The handles of the row keys from {@code start} up to, and without, {@code end}. Both lie within
   * the rows of one physical id, and need not be whole keys. Null if no row key lies between them.
   */
  public static @Nullable Handles between(byte[] start, byte[] end) {
    OptionalLong first = firstFrom(start);
    OptionalLong beyond = firstFrom(end);
    if (first.isEmpty() || first.equals(beyond)) {
      return null;
    }
    return new Handles(
        first.getAsLong(), beyond.isEmpty() ? Long.MAX_VALUE : beyond.getAsLong() - 1);
  }

  public byte[] start(long physicalId) {
    return keyOf(physicalId, first);
  }

  /** Exclusive. */
  public byte[] end(long physicalId) {
    return last == Long.MAX_VALUE ? RecordKeys.end(physicalId) : keyOf(physicalId, last + 1);
  }

  /** The same rows, in one or two parts that each ascend as unsigned numbers too. */
  public List<Handles> splitAtZero() {
    return first < 0 && last >= 0
        ? List.of(new Handles(0, last), new Handles(first, -1))
        : List.of(this);
  }

  public boolean contains(long handle) {
    return first <= handle && handle <= last;
  }

  private static byte[] keyOf(long physicalId, long handle) {
    byte[] prefix = RecordKeys.start(physicalId);
    return ByteBuffer.allocate(prefix.length + Long.BYTES)
        .put(prefix)
        .putLong(handle ^ Long.MIN_VALUE)
        .array();
  }

  /** The lowest handle whose key is not below the given one. */
  private static OptionalLong firstFrom(byte[] key) {
    byte[] prefix = RecordKeys.start(RecordKeys.physicalId(key));
    int length = prefix.length + Long.BYTES;
    if (!Arrays.equals(key, 0, prefix.length, prefix, 0, prefix.length)) {
      return OptionalLong.empty();
    }
    long handle =
        ByteBuffer.wrap(Arrays.copyOf(key, length)).getLong(prefix.length) ^ Long.MIN_VALUE;
    if (key.length <= length) {
      return OptionalLong.of(handle);
    }
    return handle == Long.MAX_VALUE ? OptionalLong.empty() : OptionalLong.of(handle + 1);
  }
}
