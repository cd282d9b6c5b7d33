package io.tideline.formats.avro;

import io.tideline.codec.text.TextBuffer;

/** Avro's binary encoding of numbers and bytes. */
final class AvroBinary {
  private AvroBinary() {}

  /** An int or a long: zigzag, seven bits at a time. */
  static void appendLong(long value, TextBuffer out) {
    long rest = (value << 1) ^ (value >> 63);
    while ((rest & ~0x7fL) != 0) {
      out.appendByte((int) (rest | 0x80));
      rest >>>= 7;
    }
    out.appendByte((int) rest);
  }

  /** Bytes, or a string in UTF-8. */
  static void appendBytes(byte[] bytes, int offset, int length, TextBuffer out) {
    appendLong(length, out);
    out.append(bytes, offset, length);
  }

  static void appendBytes(TextBuffer bytes, TextBuffer out) {
    appendBytes(bytes.array(), 0, bytes.length(), out);
  }
}
