package io.tideline.source.enumerator;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * What the enumerator's state holds of sliced loads.
 *
 * @param wholeFrom the end of the last one
 * @param othersTs the highest that a destination may have shown for the tables that were not
 *     loading
 * @param steps counts the choices that a replay would not make alike
 */
public record LoadMarks(long wholeFrom, long othersTs, long steps) {
  static final LoadMarks NONE = new LoadMarks(0, 0, 0);

  static LoadMarks read(DataInput in) throws IOException {
    return new LoadMarks(in.readLong(), in.readLong(), in.readLong());
  }

  void write(DataOutput out) throws IOException {
    out.writeLong(wholeFrom);
    out.writeLong(othersTs);
    out.writeLong(steps);
  }
}
