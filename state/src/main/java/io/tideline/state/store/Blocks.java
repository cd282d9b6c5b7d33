package io.tideline.state.store;

import io.tideline.state.Position;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The keys of blocks on disk. A block has neighbouring rows of one spill, since RocksDB's cost is
 * per entry. Its key is the log's id, its first row's position, and a serial number.
 */
final class Blocks {
  private static final byte[] ESCAPED_ZERO = {0, 2};

  private Blocks() {}

  /** At or below the key of every block that starts at this position, and above all earlier. */
  static byte[] from(long log, Position first) {
    return key(log, first, 0, 0);
  }

  /** Above the key of every block that starts at this position, and below all later. */
  static byte[] above(long log, Position first) {
    return key(log, first, 1, 0);
  }

  static byte[] key(long log, Position first, long serial) {
    return key(log, first, 0, serial);
  }

  static Position firstOf(byte[] key) {
    ByteArrayOutputStream position = new ByteArrayOutputStream(key.length);
    for (int at = Long.BYTES; at < key.length - 2 - Long.BYTES; at += key[at] == 0 ? 2 : 1) {
      position.write(key[at]);
    }
    return Position.fromBytes(position.toByteArray());
  }

  /** Below every key that has this one's id. */
  static byte[] logOf(byte[] key) {
    return Arrays.copyOf(key, Long.BYTES);
  }

  /** Zeros are escaped, so that what follows a position cannot upset the order of two. */
  private static byte[] key(long log, Position first, int terminator, long serial) {
    ByteBuffer key = ByteBuffer.allocate(2 * Long.BYTES + 2 * first.bytes().length + 2);
    key.putLong(log);
    for (byte next : first.bytes()) {
      if (next == 0) {
        key.put(ESCAPED_ZERO);
      } else {
        key.put(next);
      }
    }
    key.put((byte) 0).put((byte) terminator).putLong(serial).flip();
    byte[] bytes = new byte[key.remaining()];
    key.get(bytes);
    return bytes;
  }
}
