package io.tideline.state.store;

import io.tideline.state.RawRow;
import java.nio.ByteBuffer;
import java.util.Random;

/** Seeded rows of one size, whose values do not compress. */
abstract class RandomRows {
  static final int ROW = 1024;

  final Random random = new Random(1);

  RawRow row(long commitTs, int key) {
    return RawRow.of(commitTs, 1, key(key), value(), null);
  }

  byte[] value() {
    byte[] value = new byte[ROW];
    random.nextBytes(value);
    return value;
  }

  static byte[] key(int key) {
    return ByteBuffer.allocate(4).putInt(key).array();
  }
}
