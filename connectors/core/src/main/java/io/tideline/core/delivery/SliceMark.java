package io.tideline.core.delivery;

import io.tideline.codec.key.Handles;
import io.tideline.state.format.Fields;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;

/**
 * Where a batch stands in a load that takes several slices, or in a backfill. A load that ends with
 * its first slice has no marks.
 *
 * @param replaced for a backfill: of these rows, the table is to hold only those that are sent. It
 *     has a meaning only if an integer key clusters the table, and the table has no partitions
 */
public record SliceMark(Kind kind, List<Handles> replaced) {
  public enum Kind {
    /**
     * Existing rows follow, in addition to those that the table has. They are read just above the
     * ts that the batch is complete through, and only after a Flink checkpoint has completed. A
     * restore from before that checkpoint may choose a later ts.
     */
    BEGINS,
    /** Existing rows, if any, that the destination may have already. */
    RESENT,
    /** The slice's rows are all sent, and the table still lacks others. A restore may repeat it. */
    ENDS_PARTIAL,
    /** The same, and the table lacks no rows. */
    ENDS_WHOLE,
    /** A request has taken the table out of the filter. Any load of it ends here. */
    LEAVES
  }

  public static final SliceMark BEGINS = new SliceMark(Kind.BEGINS, List.of());

  public static final SliceMark LEAVES = new SliceMark(Kind.LEAVES, List.of());

  public static SliceMark read(DataInput in) throws IOException {
    return new SliceMark(Kind.values()[in.readByte()], Fields.readList(SliceMark::readHandles, in));
  }

  /** The form has no version, so it must never be stored. */
  public void write(DataOutput out) throws IOException {
    out.writeByte(List.of(Kind.values()).indexOf(kind));
    Fields.writeList(replaced, SliceMark::writeHandles, out);
  }

  /** The Iceberg destination stores this form, and a test of its own pins the bytes. */
  public static void writeHandles(Handles handles, DataOutput out) throws IOException {
    out.writeLong(handles.first());
    out.writeLong(handles.last());
  }

  public static Handles readHandles(DataInput in) throws IOException {
    return new Handles(in.readLong(), in.readLong());
  }
}
