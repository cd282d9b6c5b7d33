package io.tideline.iceberg.backlog;

import io.tideline.state.format.Fields;
import io.tideline.state.format.StoredFormat;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;

/**
 * The net effect of one key range's rows between two cut points, in files that no snapshot has yet.
 * All the parts with one cut point make a snapshot.
 *
 * @param firstTs the commit ts of its first row, as {@code lastTs} is of its last
 * @param begunMillis none of its files is older
 * @param rows data files in Iceberg's JSON, as {@code deletes} are delete files
 */
public record Part(
    long cutTs,
    long firstTs,
    long lastTs,
    long begunMillis,
    List<String> rows,
    List<String> deletes) {
  public static final StoredFormat<Part> FORMAT =
      new StoredFormat<>("part of an Iceberg snapshot", Part::write, Part::read);

  public void write(DataOutput out) throws IOException {
    out.writeLong(cutTs);
    out.writeLong(firstTs);
    out.writeLong(lastTs);
    out.writeLong(begunMillis);
    Fields.writeList(rows, Fields::writeString, out);
    Fields.writeList(deletes, Fields::writeString, out);
  }

  public static Part read(DataInput in) throws IOException {
    return new Part(
        in.readLong(),
        in.readLong(),
        in.readLong(),
        in.readLong(),
        Fields.readList(Fields::readString, in),
        Fields.readList(Fields::readString, in));
  }
}
