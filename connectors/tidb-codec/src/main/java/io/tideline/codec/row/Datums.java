package io.tideline.codec.row;

import io.tideline.codec.CodecException;
import io.tideline.codec.key.ByteReader;

/** Values that start with a flag byte: the parts of a common handle, and row format 1. */
final class Datums {
  private static final int NULL = 0x00;
  private static final int COMPARABLE_BYTES = 0x01;
  private static final int BYTES = 0x02;
  private static final int SIGNED = 0x03;
  private static final int UNSIGNED = 0x04;
  private static final int DOUBLE = 0x05;
  private static final int DECIMAL = 0x06;
  private static final int DURATION = 0x07;
  private static final int VARINT = 0x08;
  private static final int UVARINT = 0x09;
  private static final int JSON = 0x0a;
  private static final int VECTOR = 0x14;

  private Datums() {}

  /** Reads a row in format 1: pairs of column id and value. */
  static void readRow(byte[] value, Layout layout, Row row) {
    if (value.length == 1 && value[0] == NULL) {
      return;
    }
    ByteReader in = new ByteReader(value, 0, value.length);
    int column = Layout.SKIPPED;
    try {
      do {
        column = Layout.SKIPPED;
        column = layout.positionOf(integer(in.unsignedByte(), in));
        read(in, layout, column, row);
      } while (in.remaining() > 0);
    } catch (CodecException e) {
      throw layout.failure(column, e);
    }
  }

  /** Reads one datum into {@code column}, or past it if that is {@link Layout#SKIPPED}. */
  static void read(ByteReader in, Layout layout, int column, Row row) {
    int flag = in.unsignedByte();
    boolean wanted = column != Layout.SKIPPED;
    if (wanted && !fits(flag, layout.storage[column])) {
      throw new CodecException("the stored value is of another type");
    }
    switch (flag) {
      case NULL -> {
        if (wanted) {
          row.setNull(column);
        }
      }
      case COMPARABLE_BYTES -> {
        byte[] bytes = in.comparableBytes();
        if (wanted) {
          row.setBytes(column, bytes, 0, bytes.length);
        }
      }
      case DOUBLE -> {
        long stored = in.bigEndian(Long.BYTES);
        if (wanted) {
          row.setComparableDouble(column, stored);
        }
      }
      case BYTES, DECIMAL, JSON, VECTOR -> {
        int start = takeBody(flag, in);
        if (wanted) {
          row.setBytes(column, in.bytes(), start, in.position() - start);
        }
      }
      default -> {
        long number = integer(flag, in);
        if (wanted) {
          row.setNumber(column, number);
        }
      }
    }
  }

  private static int takeBody(int flag, ByteReader in) {
    int start = in.position();
    switch (flag) {
      case DECIMAL -> Decimals.skip(in);
      case JSON -> BinaryJson.skip(in);
      case VECTOR -> Vectors.skip(in);
      default -> start = in.take(in.varint());
    }
    return start;
  }

  private static long integer(int flag, ByteReader in) {
    return switch (flag) {
      case SIGNED, DURATION -> in.comparableLong();
      case UNSIGNED -> in.bigEndian(Long.BYTES);
      case VARINT -> in.varint();
      case UVARINT -> in.uvarint();
      default -> throw new CodecException("a datum has an unexpected flag");
    };
  }

  private static boolean fits(int flag, Storage storage) {
    return switch (flag) {
      case NULL -> true;
      case COMPARABLE_BYTES, BYTES -> storage == Storage.STRING;
      case DOUBLE -> storage == Storage.FLOATING;
      case DECIMAL -> storage == Storage.DECIMAL;
      case JSON -> storage == Storage.JSON;
      case VECTOR -> storage == Storage.VECTOR;
      default -> storage.isInteger();
    };
  }
}
