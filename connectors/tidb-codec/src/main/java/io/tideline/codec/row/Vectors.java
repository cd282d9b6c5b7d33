package io.tideline.codec.row;

import io.tideline.codec.CodecException;
import io.tideline.codec.key.ByteReader;
import io.tideline.codec.text.TextBuffer;

/** VECTOR values: a count, then that many 32-bit floats. */
final class Vectors {
  private Vectors() {}

  static void skip(ByteReader in) {
    in.take(in.littleEndian(Integer.BYTES) * Float.BYTES);
  }

  static void append(ByteReader in, TextBuffer out) {
    long count = in.littleEndian(Integer.BYTES);
    if (count * Float.BYTES != in.remaining()) {
      throw new CodecException("a vector's length does not fit its count");
    }
    out.appendByte('[');
    for (long i = 0; i < count; i++) {
      if (i > 0) {
        out.appendByte(',');
      }
      FloatText.appendFloat(Float.intBitsToFloat((int) in.littleEndian(Float.BYTES)), out);
    }
    out.appendByte(']');
  }
}
