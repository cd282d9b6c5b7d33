package io.tideline.source.split;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * The existing rows of a table that later slices must read.
 *
 * @param unread what is not dealt out to a reader
 * @param withheld what the destination lacks. Changes there are dropped, since a slice has them
 * @param again whether a backfill has asked for some of them, which the destination may have
 * @param partial whether the destination has been told that the table lacks rows. Only the end of a
 *     slice takes that back, so a table that is truncated still gets an empty one
 */
public record Owed(KeySpans unread, KeySpans withheld, boolean again, boolean partial)
    implements Serializable {

  /** What a first slice has not dealt out. */
  public static Owed missing(KeySpans rows) {
    return new Owed(rows, rows, false, false);
  }

  static Owed backfill(KeySpans rows) {
    return new Owed(rows, KeySpans.NONE, true, false);
  }

  static Owed read(DataInput in) throws IOException {
    return new Owed(KeySpans.read(in), KeySpans.read(in), in.readBoolean(), in.readBoolean());
  }

  void write(DataOutput out) throws IOException {
    unread.write(out);
    withheld.write(out);
    out.writeBoolean(again);
    out.writeBoolean(partial);
  }

  Owed plus(Owed other) {
    return new Owed(
        unread.plus(other.unread),
        withheld.plus(other.withheld),
        again || other.again,
        partial || other.partial);
  }

  Owed within(KeySpans table) {
    return new Owed(unread.within(table), withheld.within(table), again, partial);
  }

  Owed withUnread(KeySpans rest) {
    return new Owed(rest, withheld, again, partial);
  }

  /** Null if the slice has left nothing. */
  @Nullable Owed afterSlice() {
    KeySpans lacking = withheld.within(unread);
    return unread.isEmpty() ? null : new Owed(unread, lacking, again, !lacking.isEmpty());
  }
}
