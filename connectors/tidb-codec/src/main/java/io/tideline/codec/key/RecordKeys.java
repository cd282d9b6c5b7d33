package io.tideline.codec.key;

import io.tideline.codec.CodecException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Raw row keys: {@code t}, the physical table id, {@code _r}, the handle. */
public final class RecordKeys {
  /** Of all that comes before the handle. */
  public static final int PREFIX_LENGTH = 11;

  private RecordKeys() {}

  /** The inclusive start of a table's or partition's rows. */
  public static byte[] start(long physicalId) {
    return prefix(physicalId, 'r');
  }

  /** The exclusive end of a table's or partition's rows. */
  public static byte[] end(long physicalId) {
    return prefix(physicalId, 's');
  }

  public static long physicalId(byte[] rowKey) {
    return physicalId(rowKey, 0);
  }

  public static long physicalId(byte[] bytes, int rowKeyAt) {
    return ByteBuffer.wrap(bytes).getLong(rowKeyAt + 1) ^ Long.MIN_VALUE;
  }

  public static boolean isRowOf(long physicalId, byte[] key) {
    return key.length > PREFIX_LENGTH
        && Arrays.equals(key, 0, PREFIX_LENGTH, start(physicalId), 0, PREFIX_LENGTH);
  }

  /** A cursor over the handle of a row key. */
  public static ByteReader handle(byte[] key) {
    if (key.length <= PREFIX_LENGTH || key[0] != 't' || key[9] != '_' || key[10] != 'r') {
      throw new CodecException("the key is not a row key");
    }
    return new ByteReader(key, PREFIX_LENGTH, key.length);
  }

  private static byte[] prefix(long physicalId, char last) {
    return ByteBuffer.allocate(PREFIX_LENGTH)
        .put((byte) 't')
        .putLong(physicalId ^ Long.MIN_VALUE)
        .put((byte) '_')
        .put((byte) last)
        .array();
  }
}
