package io.tideline.tikv;

import com.google.protobuf.ByteString;
import java.io.Serializable;
import java.util.Comparator;

/** Raw keys from {@code start} up to, and without, {@code end}. An empty end is unbounded. */
public record KeyRange(ByteString start, ByteString end) implements Serializable {
  public static final Comparator<ByteString> ORDER = ByteString.unsignedLexicographicalComparator();

  public static KeyRange of(byte[] start, byte[] end) {
    return new KeyRange(ByteString.copyFrom(start), ByteString.copyFrom(end));
  }

  /** The smallest key above the given one. */
  public static ByteString successor(ByteString key) {
    return key.concat(ByteString.copyFrom(new byte[1]));
  }

  public boolean contains(ByteString key) {
    return ORDER.compare(start, key) <= 0 && endsAfter(key);
  }

  public boolean isEmpty() {
    return !endsAfter(start);
  }

  /** Returns this range. Feeds and scans walk up to its end key, so it must have one. */
  public KeyRange requireBounded() {
    if (end.isEmpty() || isEmpty()) {
      throw new IllegalArgumentException("The key range needs an end key above its start key.");
    }
    return this;
  }

  public KeyRange from(ByteString newStart) {
    return new KeyRange(newStart, end);
  }

  public KeyRange intersect(KeyRange other) {
    return new KeyRange(
        ORDER.compare(start, other.start) >= 0 ? start : other.start,
        end.isEmpty() || !other.endsAfter(end) ? other.end : end);
  }

  private boolean endsAfter(ByteString key) {
    return end.isEmpty() || ORDER.compare(key, end) < 0;
  }
}
