package io.tideline.storage.publish;

import io.tideline.state.format.Fields;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * One file to publish.
 *
 * @param serial counts the feed's steps
 * @param round the steps of one round may run side by side, but for those of one directory
 * @param source a data file's staged path, or a schema file's text
 * @param size a data file's length, or {@link #SCHEMA}
 */
record Step(long serial, long round, String path, String source, long size) {
  static final long SCHEMA = -1;

  boolean isSchema() {
    return size == SCHEMA;
  }

  String directory() {
    return path.substring(0, path.lastIndexOf('/'));
  }

  String fileName() {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  void write(DataOutput out) throws IOException {
    out.writeLong(serial);
    out.writeLong(round);
    Fields.writeString(path, out);
    Fields.writeString(source, out);
    out.writeLong(size);
  }

  static Step readVersion1(DataInput in) throws IOException {
    return new Step(
        in.readLong(), in.readLong(), Fields.readString(in), Fields.readString(in), in.readLong());
  }
}
