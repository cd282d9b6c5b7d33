package io.tideline.simulator.encoding;

import com.google.protobuf.ByteString;
import java.util.Optional;

/** The order-preserving encoding of byte strings: groups of eight, each with a marker. */
public final class Memcomparable {
  private Memcomparable() {}

  public static ByteString encode(ByteString raw) {
    Bytes out = new Bytes();
    for (int at = 0; at <= raw.size(); at += 8) {
      int taken = Math.min(8, raw.size() - at);
      out.add(raw.substring(at, at + taken)).bigEndian(0, 8 - taken).u8(0xf7 + taken);
    }
    return out.build();
  }

  /** A region bound, which stays empty when it is unbounded. */
  public static ByteString encodeBound(ByteString raw) {
    return raw.isEmpty() ? raw : encode(raw);
  }

  /** Empty if the bytes are no such encoding. */
  public static Optional<ByteString> decode(ByteString encoded) {
    Bytes out = new Bytes();
    for (int at = 0; at + 9 <= encoded.size(); at += 9) {
      int taken = (encoded.byteAt(at + 8) & 0xff) - 0xf7;
      if (taken < 0) {
        break;
      }
      out.add(encoded.substring(at, at + taken));
      if (taken < 8) {
        return Optional.of(out.build()).filter(raw -> encoded.startsWith(encode(raw)));
      }
    }
    return Optional.empty();
  }
}
