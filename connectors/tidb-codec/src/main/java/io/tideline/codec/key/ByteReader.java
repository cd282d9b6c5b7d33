package io.tideline.codec.key;

import io.tideline.codec.CodecException;
import java.io.ByteArrayOutputStream;

/** A bounds-checked cursor over the number and string encodings that keys and rows share. */
public final class ByteReader {
  private static final int GROUP = 8;

  private final byte[] bytes;
  private final int end;
  private int position;

  public ByteReader(byte[] bytes, int position, int end) {
    if (position > end) {
      throw truncated();
    }
    this.bytes = bytes;
    this.position = position;
    this.end = end;
  }

  public byte[] bytes() {
    return bytes;
  }

  public int position() {
    return position;
  }

  public int remaining() {
    return end - position;
  }

  /** Steps over {@code count} bytes and returns where they start. */
  public int take(long count) {
    if (count < 0 || count > remaining()) {
      throw truncated();
    }
    int start = position;
    position += (int) count;
    return start;
  }

  public int unsignedByte() {
    return bytes[take(1)] & 0xff;
  }

  public long bigEndian(int width) {
    int start = take(width);
    long value = 0;
    for (int i = 0; i < width; i++) {
      value = (value << 8) | (bytes[start + i] & 0xff);
    }
    return value;
  }

  public long littleEndian(int width) {
    return littleEndian(bytes, take(width), width);
  }

  /** Reads an unsigned number from a range that the caller has checked. */
  public static long littleEndian(byte[] bytes, int start, int width) {
    long value = 0;
    for (int i = width - 1; i >= 0; i--) {
      value = (value << 8) | (bytes[start + i] & 0xff);
    }
    return value;
  }

  /** A signed number stored so that its bytes sort like its value. */
  public long comparableLong() {
    return bigEndian(Long.BYTES) ^ Long.MIN_VALUE;
  }

  public long uvarint() {
    long value = 0;
    for (int shift = 0; shift < Long.SIZE; shift += 7) {
      int next = unsignedByte();
      if (shift == 63 && next > 1) {
        break;
      }
      value |= (long) (next & 0x7f) << shift;
      if (next < 0x80) {
        return value;
      }
    }
    throw new CodecException("a varint is wider than 64 bits");
  }

  public long varint() {
    long zigzag = uvarint();
    return (zigzag >>> 1) ^ -(zigzag & 1);
  }

  /** A string stored in groups of eight bytes, each followed by a marker of its padding. */
  public byte[] comparableBytes() {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    int padding;
    do {
      int start = take(GROUP);
      padding = 0xff - unsignedByte();
      if (padding > GROUP) {
        throw new CodecException("a memcomparable string has a bad group marker");
      }
      out.write(bytes, start, GROUP - padding);
    } while (padding == 0);
    return out.toByteArray();
  }

  private static CodecException truncated() {
    return new CodecException("the data ends early");
  }
}
