package io.tideline.simulator.encoding;

import com.google.protobuf.ByteString;

/** A value that is not NULL, as TiDB stores it: either a number or bytes, by kind. */
public record Datum(Kind kind, long number, ByteString bytes) {
  /** The storage classes, with the flag that introduces each in a key. */
  public enum Kind {
    BYTES(0x01),
    INT(0x03),
    UINT(0x04),
    FLOAT(0x05),
    DECIMAL(0x06),
    DURATION(0x07),
    JSON(0x0a),
    VECTOR(0x14);

    private final int flag;

    Kind(int flag) {
      this.flag = flag;
    }
  }

  public static Datum of(Kind kind, long number) {
    return new Datum(kind, number, ByteString.EMPTY);
  }

  public static Datum of(Kind kind, ByteString bytes) {
    return new Datum(kind, 0, bytes);
  }

  public static Datum ofDouble(double value) {
    long bits = Double.doubleToLongBits(value);
    return of(
        Kind.FLOAT, new Bytes().bigEndian(value >= 0 ? bits | Long.MIN_VALUE : ~bits, 8).build());
  }

  public ByteString inKey() {
    Bytes out = new Bytes().u8(kind.flag);
    return switch (kind) {
      case INT, DURATION -> out.comparable(number).build();
      case UINT -> out.bigEndian(number, 8).build();
      case BYTES -> out.add(Memcomparable.encode(bytes)).build();
      default -> out.add(bytes).build();
    };
  }

  public ByteString inRowV1() {
    return switch (kind) {
      case INT, DURATION -> new Bytes().u8(0x08).varint(number).build();
      case UINT -> new Bytes().u8(0x09).uvarint(number).build();
      case BYTES -> new Bytes().u8(0x02).varint(bytes.size()).add(bytes).build();
      default -> inKey();
    };
  }

  public ByteString inRowV2() {
    return switch (kind) {
      case INT, DURATION -> shortest(65 - Long.numberOfLeadingZeros(number < 0 ? ~number : number));
      case UINT -> shortest(64 - Long.numberOfLeadingZeros(number));
      default -> bytes;
    };
  }

  private ByteString shortest(int bits) {
    int width = 1;
    while (width * 8 < bits) {
      width *= 2;
    }
    return new Bytes().littleEndian(number, width).build();
  }
}
