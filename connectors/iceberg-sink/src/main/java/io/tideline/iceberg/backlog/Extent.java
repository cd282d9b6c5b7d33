package io.tideline.iceberg.backlog;

import io.tideline.state.format.StoredFormat;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * What a table name's backlog holds at one moment. Its entries are numbered without gaps.
 *
 * @param end the number after the last entry's
 * @param bytes of the entries as they are stored
 * @param completeThrough no row committed at or below this is still to come
 */
public record Extent(Head head, long first, long end, long bytes, long completeThrough) {
  static final StoredFormat<Extent> FORMAT =
      new StoredFormat<>("position of an Iceberg table", Extent::write, Extent::read);

  private static void write(Extent extent, DataOutput out) throws IOException {
    extent.head.write(out);
    out.writeLong(extent.first);
    out.writeLong(extent.end);
    out.writeLong(extent.bytes);
    out.writeLong(extent.completeThrough);
  }

  private static Extent read(DataInput in) throws IOException {
    return new Extent(Head.read(in), in.readLong(), in.readLong(), in.readLong(), in.readLong());
  }
}
