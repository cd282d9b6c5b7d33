package io.tideline.simulator.types;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.protobuf.ByteString;
import io.tideline.simulator.encoding.Bytes;
import io.tideline.simulator.encoding.Datum;
import io.tideline.simulator.encoding.Datum.Kind;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.StringJoiner;

/** Values of the string types, ENUM and SET. */
final class Strings {
  private Strings() {}

  static Cell string(ColumnType type, Object value) {
    ByteString bytes =
        value instanceof byte[] raw
            ? ByteString.copyFrom(raw)
            : ByteString.copyFromUtf8(value.toString());
    boolean fixed = type.sqlType() == SqlType.CHAR;
    if (type.isBinaryString()) {
      requireFit(type, bytes.size());
      if (fixed) {
        bytes = ByteString.copyFrom(Arrays.copyOf(bytes.toByteArray(), (int) type.length()));
      }
      return new Cell(
          type, bytes.toStringUtf8(), bytes.toString(ISO_8859_1), Datum.of(Kind.BYTES, bytes));
    }
    while (fixed && bytes.endsWith(ByteString.copyFromUtf8(" "))) {
      bytes = bytes.substring(0, bytes.size() - 1);
    }
    String text = bytes.toStringUtf8();
    requireFit(type, text.codePointCount(0, text.length()));
    return new Cell(type, text, text, Datum.of(Kind.BYTES, bytes));
  }

  /** Takes a name, or a position from 1. */
  static Cell enumeration(ColumnType type, Object value) {
    int position =
        value instanceof Number number ? number.intValue() : index(type, value.toString()) + 1;
    if (position < 0 || position > type.elements().size()) {
      throw type.refuse("is out of range");
    }
    String name = position == 0 ? "" : type.elements().get(position - 1);
    return new Cell(type, name, Integer.toString(position), Datum.of(Kind.UINT, position));
  }

  /** Takes names joined by commas, or a bit mask. */
  static Cell set(ColumnType type, Object value) {
    long mask = 0;
    if (value instanceof Number number) {
      mask = number.longValue();
    } else if (!value.toString().isEmpty()) {
      for (String name : value.toString().split(",", -1)) {
        mask |= 1L << index(type, name);
      }
    }
    if (64 - Long.numberOfLeadingZeros(mask) > type.elements().size()) {
      throw type.refuse("is out of range");
    }
    StringJoiner names = new StringJoiner(",");
    for (long rest = mask; rest != 0; rest &= rest - 1) {
      names.add(type.elements().get(Long.numberOfTrailingZeros(rest)));
    }
    return new Cell(type, names.toString(), Long.toUnsignedString(mask), Datum.of(Kind.UINT, mask));
  }

  /** Every case-insensitive collation is weighed as general_ci weighs ASCII. */
  static Datum sortKey(String collation, String text) {
    String padless = collation.contains("_0900_") ? text : text.replaceFirst(" +\\z", "");
    Bytes key = new Bytes();
    if (collation.endsWith("_ci")) {
      padless
          .codePoints()
          .forEach(c -> key.bigEndian(c > 0xffff ? 0xfffd : Character.toUpperCase(c), 2));
    } else if (collation.equals("gbk_bin")) {
      key.add(ByteString.copyFrom(padless, Charset.forName("GBK")));
    } else {
      key.text(padless);
    }
    return Datum.of(Kind.BYTES, key.build());
  }

  private static int index(ColumnType type, String name) {
    int index = type.elements().indexOf(name);
    if (index < 0) {
      throw type.refuse("is none of its elements");
    }
    return index;
  }

  private static void requireFit(ColumnType type, int length) {
    if (length > type.length()) {
      throw type.refuse("is too long");
    }
  }
}
