package io.tideline.formats.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.codec.text.TextBuffer;

/** Avro's binary encoding of numbers and bytes. */
public final class AvroBinary {
  private AvroBinary() {}

  /** An int or a long: zigzag, seven bits at a time. */
  public static void appendLong(long value, TextBuffer out) {
    long rest = (value << 1) ^ (value >> 63);
    while ((rest & ~0x7fL) != 0) {
      out.appendByte((int) (rest | 0x80));
      rest >>>= 7;
    }
    out.appendByte((int) rest);
  }

  /** Bytes, or a string in UTF-8. */
  public static void appendBytes(byte[] bytes, int offset, int length, TextBuffer out) {
    appendLong(length, out);
    out.append(bytes, offset, length);
  }

  public static void appendBytes(TextBuffer bytes, TextBuffer out) {
    appendBytes(bytes.array(), 0, bytes.length(), out);
  }

  public static void appendString(String text, TextBuffer out) {
    byte[] bytes = text.getBytes(UTF_8);
    appendBytes(bytes, 0, bytes.length, out);
  }

  public static void appendBoolean(boolean value, TextBuffer out) {
    out.appendByte(value ? 1 : 0);
  }

  /** Picks the branch of a union that has null first. A value that is present must follow. */
  public static void appendOptional(boolean present, TextBuffer out) {
    appendLong(present ? 1 : 0, out);
  }
}
