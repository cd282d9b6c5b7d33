package io.tideline.iceberg.types;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;

/**
 * Stored text as a Unicode string. TiDB does not check what a latin1 column holds, so a byte that
 * is not UTF-8 becomes a private-use code point. Distinct keys so stay distinct.
 */
final class Texts {
  private static final int ESCAPES = 0x10FE00;

  private Texts() {}

  static String of(byte[] bytes, int offset, int length) {
    String text = new String(bytes, offset, length, UTF_8);
    return text.indexOf(0xFFFD) < 0 && text.indexOf(Character.highSurrogate(ESCAPES)) < 0
        ? text
        : escaped(ByteBuffer.wrap(bytes, offset, length));
  }

  private static String escaped(ByteBuffer in) {
    CharsetDecoder decoder = UTF_8.newDecoder();
    CharBuffer valid = CharBuffer.allocate(in.remaining());
    StringBuilder out = new StringBuilder();
    while (in.hasRemaining()) {
      boolean malformed = decoder.reset().decode(in, valid.clear(), true).isError();
      valid.flip().codePoints().forEach(codePoint -> append(codePoint, out));
      if (malformed) {
        out.appendCodePoint(ESCAPES + Byte.toUnsignedInt(in.get()));
      }
    }
    return out.toString();
  }

  /** Text that holds one of the escapes itself has that one's bytes escaped. */
  private static void append(int codePoint, StringBuilder out) {
    if (codePoint < ESCAPES + 0x80 || codePoint > ESCAPES + 0xff) {
      out.appendCodePoint(codePoint);
      return;
    }
    for (byte part : Character.toString(codePoint).getBytes(UTF_8)) {
      out.appendCodePoint(ESCAPES + Byte.toUnsignedInt(part));
    }
  }
}
