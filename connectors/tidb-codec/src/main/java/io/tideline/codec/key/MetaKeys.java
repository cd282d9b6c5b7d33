package io.tideline.codec.key;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tideline.codec.CodecException;
import org.jspecify.annotations.Nullable;

/** The raw keys under which TiDB keeps its databases and tables. */
public final class MetaKeys {
  private static final long HASH_ENTRY = 'h';

  /** What a catalog key holds. */
  public sealed interface Key {}

  public record DatabaseKey(long databaseId) implements Key {}

  public record TableKey(long databaseId, long tableId) implements Key {}

  private MetaKeys() {}

  /** The inclusive start of the catalog. */
  public static byte[] catalogStart() {
    return new byte[] {'m', 'D', 'B'};
  }

  /** The exclusive end of the catalog. */
  public static byte[] catalogEnd() {
    return new byte[] {'m', 'D', 'C'};
  }

  /** The inclusive start of a range that holds only the cluster's BDR role, if it has one. */
  public static byte[] bdrRoleStart() {
    return "mBDRRole\0".getBytes(ISO_8859_1);
  }

  public static byte[] bdrRoleEnd() {
    return "mBDRRole\1".getBytes(ISO_8859_1);
  }

  /** Returns null for any other key, such as the id counters that lie among the tables. */
  public static @Nullable Key parse(byte[] key) {
    if (key.length < 3 || key[0] != 'm' || key[1] != 'D' || key[2] != 'B') {
      return null;
    }
    ByteReader in = new ByteReader(key, 1, key.length);
    String hash = new String(in.comparableBytes(), ISO_8859_1);
    if (in.bigEndian(Long.BYTES) != HASH_ENTRY) {
      return null;
    }
    String field = new String(in.comparableBytes(), ISO_8859_1);
    if (hash.equals("DBs") && field.startsWith("DB:")) {
      return new DatabaseKey(id(field));
    }
    if (hash.startsWith("DB:") && field.startsWith("Table:")) {
      return new TableKey(id(hash), id(field));
    }
    return null;
  }

  private static long id(String name) {
    try {
      return Long.parseLong(name.substring(name.indexOf(':') + 1));
    } catch (NumberFormatException e) {
      throw new CodecException("a catalog key has an id that is not a number", e);
    }
  }
}
