package io.tideline.tikv.feed;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where one registration keeps what it cannot hand over yet, which a transaction can make huge. */
public interface Scratch {
  /** The caller must not put a key that is already present. */
  void put(byte[] key, byte[] value);

  byte @Nullable [] remove(byte[] key);

  /** Whether it has run out of room, and so lost all that was put since it was last cleared. */
  default boolean isDropped() {
    return false;
  }

  void clear();

  /** A scratch space on the heap, with no limit on its size. */
  static Scratch onHeap() {
    Map<ByteBuffer, byte[]> entries = new HashMap<>();
    return new Scratch() {
      @Override
      public void put(byte[] key, byte[] value) {
        entries.put(ByteBuffer.wrap(key), value);
      }

      @Override
      public byte @Nullable [] remove(byte[] key) {
        return entries.remove(ByteBuffer.wrap(key));
      }

      @Override
      public void clear() {
        entries.clear();
      }
    };
  }
}
