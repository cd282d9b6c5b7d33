package io.tideline.codec.row;

import io.tideline.codec.CodecException;
import io.tideline.codec.key.ByteReader;
import io.tideline.codec.text.JsonStrings;
import io.tideline.codec.text.TextBuffer;
import java.util.Arrays;
import java.util.Base64;

/** TiDB's binary JSON, printed as TiDB 8.5 prints it. */
final class BinaryJson {
  private static final int OBJECT = 0x01;
  private static final int ARRAY = 0x03;
  private static final int LITERAL = 0x04;
  private static final int SIGNED = 0x09;
  private static final int UNSIGNED = 0x0a;
  private static final int DOUBLE = 0x0b;
  private static final int STRING = 0x0c;
  private static final int OPAQUE = 0x0d;
  private static final int DATE = 0x0e;
  private static final int DATETIME = 0x0f;
  private static final int TIMESTAMP = 0x10;
  private static final int TIME = 0x11;

  private static final int HEADER_BYTES = 8;
  private static final int KEY_ENTRY_BYTES = 6;
  private static final int VALUE_ENTRY_BYTES = 5;

  /** TiDB itself stops at 100 levels. */
  private static final int MAX_DEPTH = 128;

  private BinaryJson() {}

  static void skip(ByteReader in) {
    switch (in.unsignedByte()) {
      case OBJECT, ARRAY -> {
        in.take(Integer.BYTES);
        in.take(in.littleEndian(Integer.BYTES) - HEADER_BYTES);
      }
      case LITERAL -> in.take(1);
      case SIGNED, UNSIGNED, DOUBLE, DATE, DATETIME, TIMESTAMP -> in.take(Long.BYTES);
      case STRING -> in.take(in.uvarint());
      case OPAQUE -> {
        in.take(1);
        in.take(in.uvarint());
      }
      case TIME -> in.take(Long.BYTES + Integer.BYTES);
      default -> throw malformed();
    }
  }

  static void append(ByteReader in, TextBuffer out) {
    appendValue(in.unsignedByte(), in, 0, out);
  }

  private static void appendValue(int type, ByteReader in, int depth, TextBuffer out) {
    switch (type) {
      case OBJECT, ARRAY -> appendContainer(type == OBJECT, in, depth, out);
      case LITERAL -> appendLiteral(in.unsignedByte(), out);
      case SIGNED -> out.appendSigned(in.littleEndian(Long.BYTES));
      case UNSIGNED -> out.appendUnsigned(in.littleEndian(Long.BYTES));
      case DOUBLE ->
          FloatText.appendJsonNumber(Double.longBitsToDouble(in.littleEndian(Long.BYTES)), out);
      case STRING -> appendString(in, in.uvarint(), out);
      case OPAQUE -> appendOpaque(in, out);
      case DATE, DATETIME, TIMESTAMP, TIME -> appendTemporal(type, in, out);
      default -> throw malformed();
    }
  }

  private static void appendContainer(boolean object, ByteReader in, int depth, TextBuffer out) {
    int start = in.position();
    long count = in.littleEndian(Integer.BYTES);
    in.take(in.littleEndian(Integer.BYTES) - HEADER_BYTES);
    if (depth >= MAX_DEPTH) {
      throw new CodecException("a JSON value is nested too deeply");
    }
    ByteReader body = new ByteReader(in.bytes(), start + HEADER_BYTES, in.position());
    ByteReader keyEntries = split(body, object ? count * KEY_ENTRY_BYTES : 0);
    ByteReader valueEntries = split(body, count * VALUE_ENTRY_BYTES);
    // Keys and values are each read forwards only, so bad offsets cannot repeat or loop.
    ByteReader keys = new ByteReader(in.bytes(), body.position(), in.position());
    out.appendByte(object ? '{' : '[');
    for (long i = 0; i < count; i++) {
      if (i > 0) {
        out.appendByte(',');
        out.appendByte(' ');
      }
      if (object) {
        keys.take(start + keyEntries.littleEndian(Integer.BYTES) - keys.position());
        appendString(keys, keyEntries.littleEndian(Short.BYTES), out);
        out.appendByte(':');
        out.appendByte(' ');
      }
      int type = valueEntries.unsignedByte();
      long offsetOrLiteral = valueEntries.littleEndian(Integer.BYTES);
      if (type == LITERAL) {
        appendLiteral((int) offsetOrLiteral & 0xff, out);
      } else {
        body.take(start + offsetOrLiteral - body.position());
        appendValue(type, body, depth + 1, out);
      }
    }
    out.appendByte(object ? '}' : ']');
  }

  private static ByteReader split(ByteReader in, long length) {
    int start = in.take(length);
    return new ByteReader(in.bytes(), start, in.position());
  }

  private static void appendLiteral(int literal, TextBuffer out) {
    out.append(
        switch (literal) {
          case 0 -> "null";
          case 1 -> "true";
          case 2 -> "false";
          default -> throw malformed();
        });
  }

  private static void appendString(ByteReader in, long length, TextBuffer out) {
    JsonStrings.PLAIN.appendUtf8(in.bytes(), in.take(length), (int) length, out);
  }

  private static void appendOpaque(ByteReader in, TextBuffer out) {
    out.append("\"base64:type" + in.unsignedByte() + ":");
    int start = in.take(in.uvarint());
    out.append(Base64.getEncoder().encode(Arrays.copyOfRange(in.bytes(), start, in.position())));
    out.appendByte('"');
  }

  private static void appendTemporal(int type, ByteReader in, TextBuffer out) {
    long stored = in.littleEndian(Long.BYTES);
    out.appendByte('"');
    if (type == TIME) {
      in.take(Integer.BYTES);
      TimeText.appendTime(stored, TimeText.MAX_FRACTION_DIGITS, out);
    } else if (type == DATE) {
      TimeText.appendDate(TimeText.packJsonDate(stored), out);
    } else {
      TimeText.appendDateTime(TimeText.packJsonDate(stored), TimeText.MAX_FRACTION_DIGITS, out);
    }
    out.appendByte('"');
  }

  private static CodecException malformed() {
    return new CodecException("a JSON value has an unknown type code");
  }
}
