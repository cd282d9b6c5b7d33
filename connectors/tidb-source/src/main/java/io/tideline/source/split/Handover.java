package io.tideline.source.split;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.Serializable;

/**
 * What a name owed when a rename or an exchange came. Owed rows belong to physical ids, so the name
 * that gets those owes them from then on.
 *
 * @param table all the rows that the name had
 */
public record Handover(long ts, KeySpans table, Owed owed) implements Serializable {
  static Handover read(DataInput in) throws IOException {
    return new Handover(in.readLong(), KeySpans.read(in), Owed.read(in));
  }

  void write(DataOutput out) throws IOException {
    out.writeLong(ts);
    table.write(out);
    owed.write(out);
  }
}
