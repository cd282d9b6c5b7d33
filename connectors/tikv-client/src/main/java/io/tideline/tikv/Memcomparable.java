package io.tideline.tikv;

import com.google.protobuf.ByteString;
import java.io.ByteArrayOutputStream;

/** The key form of PD and of feed requests: groups of eight bytes, each with a padding marker. */
public final class Memcomparable {
  private static final int GROUP = 8;

  private Memcomparable() {}

  public static ByteString encode(ByteString raw) {
    int groups = raw.size() / GROUP + 1;
    byte[] encoded = new byte[groups * (GROUP + 1)];
    for (int group = 0; group < groups; group++) {
      int used = Math.min(GROUP, raw.size() - group * GROUP);
      raw.substring(group * GROUP, group * GROUP + used).copyTo(encoded, group * (GROUP + 1));
      encoded[group * (GROUP + 1) + GROUP] = (byte) (0xff - (GROUP - used));
    }
    return ByteString.copyFrom(encoded);
  }

  /** Decodes a region bound; an empty one stays empty. */
  public static ByteString decodeBound(ByteString encoded) {
    if (encoded.isEmpty()) {
      return encoded;
    }
    byte[] bytes = encoded.toByteArray();
    ByteArrayOutputStream raw = new ByteArrayOutputStream();
    for (int at = 0; at + GROUP < bytes.length; at += GROUP + 1) {
      int padding = 0xff - (bytes[at + GROUP] & 0xff);
      if (padding > GROUP) {
        break;
      }
      raw.write(bytes, at, GROUP - padding);
      if (padding > 0) {
        return ByteString.copyFrom(raw.toByteArray());
      }
    }
    throw new TikvException.Permanent(
        "PD lists a region whose bound is not an encoded key. Check that the PD address belongs to"
            + " a TiDB cluster and not to a RawKV one.");
  }
}
