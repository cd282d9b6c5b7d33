package io.tideline.codec.catalog;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/**
 * A table's JSON on the heap. It is rarely read, and in full it would be most of a table's cost.
 */
final class Deflated implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Of the original. */
  final int length;

  private final byte[] packed;

  Deflated(byte[] original) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = new DeflaterOutputStream(bytes)) {
      out.write(original);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    length = original.length;
    packed = bytes.toByteArray();
  }

  private Deflated(int length, byte[] packed) {
    this.length = length;
    this.packed = packed;
  }

  static Deflated read(DataInput in) throws IOException {
    int length = in.readInt();
    byte[] packed = new byte[in.readInt()];
    in.readFully(packed);
    return new Deflated(length, packed);
  }

  void write(DataOutput out) throws IOException {
    out.writeInt(length);
    out.writeInt(packed.length);
    out.write(packed);
  }

  byte[] original() {
    try (InputStream in = new InflaterInputStream(new ByteArrayInputStream(packed))) {
      return in.readNBytes(length);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
