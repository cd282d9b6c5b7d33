package io.tideline.formats.protocol;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import net.jpountz.lz4.LZ4FrameOutputStream;
import org.xerial.snappy.Snappy;

/** {@code large-message-handle-compression}, which applies to every message, whatever its size. */
public enum ValueCompression {
  NONE,
  /** The block format. */
  SNAPPY,
  /** The frame format. */
  LZ4;

  public byte[] apply(byte[] bytes) {
    try {
      return switch (this) {
        case NONE -> bytes;
        case SNAPPY -> Snappy.compress(bytes);
        case LZ4 -> lz4(bytes);
      };
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static byte[] lz4(byte[] bytes) throws IOException {
    ByteArrayOutputStream frame = new ByteArrayOutputStream();
    try (OutputStream out =
        new LZ4FrameOutputStream(frame, LZ4FrameOutputStream.BLOCKSIZE.SIZE_64KB)) {
      out.write(bytes);
    }
    return frame.toByteArray();
  }
}
