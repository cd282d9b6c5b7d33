package io.tideline.simulator.encoding;

import com.google.protobuf.ByteString;
import java.io.ByteArrayOutputStream;

/** A growing buffer with the integer forms that TiDB uses. */
public final class Bytes {
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();

  public Bytes u8(long value) {
    out.write((int) value);
    return this;
  }

  public Bytes littleEndian(long value, int width) {
    for (int i = 0; i < width; i++) {
      u8(value >>> (8 * i));
    }
    return this;
  }

  public Bytes bigEndian(long value, int width) {
    for (int i = width - 1; i >= 0; i--) {
      u8(value >>> (8 * i));
    }
    return this;
  }

  /** Eight bytes that sort as the signed value does. */
  public Bytes comparable(long value) {
    return bigEndian(value ^ Long.MIN_VALUE, 8);
  }

  public Bytes uvarint(long value) {
    long rest = value;
    while (rest >>> 7 != 0) {
      u8(rest | 0x80);
      rest >>>= 7;
    }
    return u8(rest);
  }

  public Bytes varint(long value) {
    return uvarint((value << 1) ^ (value >> 63));
  }

  public Bytes add(ByteString bytes) {
    out.writeBytes(bytes.toByteArray());
    return this;
  }

  public Bytes text(String text) {
    return add(ByteString.copyFromUtf8(text));
  }

  public int size() {
    return out.size();
  }

  public ByteString build() {
    return ByteString.copyFrom(out.toByteArray());
  }
}
