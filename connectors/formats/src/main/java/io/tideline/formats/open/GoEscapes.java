package io.tideline.formats.open;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.codec.text.JsonStrings;
import io.tideline.codec.text.TextBuffer;

/** Bytes as the inside of a Go string literal, which {@code strconv.Unquote} reads back. */
final class GoEscapes {
  private static final String SHORT = "\007\b\f\n\r\t\013\\\"";
  private static final String SHORT_LETTERS = "abfnrtv\\\"";

  private GoEscapes() {}

  static void append(byte[] bytes, int offset, int length, TextBuffer out) {
    int end = offset + length;
    for (int at = offset; at < end; ) {
      int first = bytes[at] & 0xff;
      int size = first < 0x80 ? 1 : JsonStrings.sequenceLength(bytes, at, end);
      if (size > 1) {
        int codePoint = new String(bytes, at, size, UTF_8).codePointAt(0);
        if (isPrintable(codePoint)) {
          out.append(bytes, at, size);
        } else if (Character.isBmpCodePoint(codePoint)) {
          appendHex('u', codePoint, 4, out);
        } else {
          appendHex('U', codePoint, 8, out);
        }
      } else if (SHORT.indexOf(first) >= 0) {
        out.appendByte('\\');
        out.appendByte(SHORT_LETTERS.charAt(SHORT.indexOf(first)));
      } else if (first < ' ' || first >= 0x7f) {
        appendHex('x', first, 2, out);
      } else {
        out.appendByte(first);
      }
      at += size;
    }
  }

  private static boolean isPrintable(int codePoint) {
    return switch (Character.getType(codePoint)) {
      case Character.CONTROL,
          Character.FORMAT,
          Character.PRIVATE_USE,
          Character.UNASSIGNED,
          Character.SPACE_SEPARATOR,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR ->
          false;
      default -> true;
    };
  }

  private static void appendHex(char letter, int value, int digits, TextBuffer out) {
    out.appendByte('\\');
    out.appendByte(letter);
    for (int i = digits - 1; i >= 0; i--) {
      out.appendByte(Character.forDigit((value >>> (4 * i)) & 0xf, 16));
    }
  }
}
