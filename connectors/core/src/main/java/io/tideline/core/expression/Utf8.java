package io.tideline.core.expression;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;

/**
 * SQL strings are held with one char for each byte, since they need not be valid text, and most
 * functions work on bytes. This converts between that form and characters.
 */
final class Utf8 {
  private Utf8() {}

  static String encode(String text) {
    return new String(text.getBytes(UTF_8), StandardCharsets.ISO_8859_1);
  }

  static String decode(String bytes) {
    try {
      return UTF_8
          .newDecoder()
          .decode(ByteBuffer.wrap(bytes.getBytes(StandardCharsets.ISO_8859_1)))
          .toString();
    } catch (CharacterCodingException e) {
      throw new EvaluationException(
          "a string is not valid UTF-8, so use CAST(... AS BINARY) on it");
    }
  }

  /** Code points; bytes if the type is binary. */
  static int[] characters(String bytes, Type type) {
    return (type.isBinary() ? bytes : decode(bytes)).codePoints().toArray();
  }

  /** The reverse of {@link #characters}, for those from one index up to another. */
  static String join(int[] characters, int from, int to, Type type) {
    String text = new String(characters, from, to - from);
    return type.isBinary() ? text : encode(text);
  }
}
