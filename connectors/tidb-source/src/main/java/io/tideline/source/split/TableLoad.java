package io.tideline.source.split;

import io.tideline.codec.catalog.SchemaChange;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.core.delivery.SliceMark;
import io.tideline.state.format.Fields;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a name's split holds of a load that takes several slices, or of a backfill.
 *
 * @param slice the latest one, unless that began the load
 * @param closed whether the running slice gets no more ranges. In a slice that is only wanted, that
 *     it is to read nothing
 * @param wholeFrom below this ts the name lacked rows; zero once the global checkpoint is there
 * @param handovers those above the global checkpoint, which another name may yet need
 */
public record TableLoad(
    @Nullable Owed owed,
    @Nullable Slice slice,
    boolean closed,
    long wholeFrom,
    List<Handover> handovers)
    implements Serializable {
  public static final TableLoad NONE = new TableLoad(null, null, false, 0, List.of());
  public static final TableLoad SKIPS_FIRST_SLICE = new TableLoad(null, null, true, 0, List.of());

  /**
   * @param owed as the slice began
   */
  public record Slice(long ts, Owed owed) implements Serializable {}

  static TableLoad read(DataInput in) throws IOException {
    return new TableLoad(
        Fields.readOptional(Owed::read, in),
        Fields.readOptional(from -> new Slice(from.readLong(), Owed.read(from)), in),
        in.readBoolean(),
        in.readLong(),
        Fields.readList(Handover::read, in));
  }

  void write(DataOutput out) throws IOException {
    Fields.writeOptional(owed, Owed::write, out);
    Fields.writeOptional(
        slice,
        (latest, to) -> {
          to.writeLong(latest.ts);
          latest.owed.write(to);
        },
        out);
    out.writeBoolean(closed);
    out.writeLong(wholeFrom);
    Fields.writeList(handovers, Handover::write, out);
  }

  public boolean isPartial() {
    return owed != null && owed.partial();
  }

  /** Whether the running slice ends with the shares that are dealt out. */
  public boolean isAllDealt() {
    return closed || owed == null || owed.unread().isEmpty();
  }

  /** Whether a slice stands in for a change, which therefore must not be sent. */
  public boolean replaces(byte[] bytes, int keyAt, int keyEnd, long commitTs) {
    // A slice's ts can be that of a commit only if the slice reads all that is owed.
    return (owed != null && owed.withheld().contains(bytes, keyAt, keyEnd))
        || (slice != null
            && commitTs <= slice.ts
            && slice.owed.unread().contains(bytes, keyAt, keyEnd));
  }

  /** For the batch that ends a slice. Null if that was the whole load. */
  public @Nullable SliceMark endMark() {
    if (slice == null && owed == null) {
      return null;
    }
    return new SliceMark(
        isPartial() ? SliceMark.Kind.ENDS_PARTIAL : SliceMark.Kind.ENDS_WHOLE,
        slice != null && slice.owed.again()
            ? slice.owed.unread().minus(owed == null ? KeySpans.NONE : owed.unread()).handles()
            : List.of());
  }

  public TableLoad beginSlice(long ts) {
    return new TableLoad(
        owed, new Slice(ts, Objects.requireNonNull(owed)), false, wholeFrom, handovers);
  }

  /** The running slice has dealt more out, or has got some of that back. */
  public TableLoad withUnread(KeySpans unread, boolean noMore) {
    Owed rest =
        slice != null
            ? slice.owed.withUnread(unread)
            : unread.isEmpty() ? null : Owed.missing(unread);
    return new TableLoad(rest, slice, noMore, wholeFrom, handovers);
  }

  /** The running slice is to start over. */
  public TableLoad withSliceUndone() {
    return new TableLoad(slice == null ? null : slice.owed, slice, false, wholeFrom, handovers);
  }

  /** A second call changes nothing. */
  public TableLoad endSlice(long ts) {
    return owing(owed == null ? null : owed.afterSlice(), slice, ts);
  }

  public TableLoad withBackfill(KeySpans rows, long ts) {
    return owing(owed == null ? Owed.backfill(rows) : owed.plus(Owed.backfill(rows)), null, ts);
  }

  /**
   * Keeps what is owed for the names that get parts of the table. A second call changes nothing.
   */
  public TableLoad handingOver(TableDefinition table, long ts) {
    if (owed == null || handovers.stream().anyMatch(earlier -> earlier.ts() == ts)) {
      return this;
    }
    List<Handover> all = new ArrayList<>(handovers);
    all.add(new Handover(ts, KeySpans.rowsOf(table), owed));
    return new TableLoad(owed, slice, closed, wholeFrom, List.copyOf(all));
  }

  /**
   * @param others what other names have handed over, at any ts
   */
  public TableLoad after(SchemaChange change, Collection<Handover> others) {
    TableDefinition table = change.definition();
    long ts = change.commitTs();
    if (table == null || change.bringsRows() || (owed == null && !change.joint())) {
      return owing(null, null, ts);
    }
    KeySpans rows = KeySpans.rowsOf(table);
    Owed all =
        !change.joint()
            ? owed
            : Stream.concat(handovers.stream(), others.stream())
                .filter(handed -> handed.ts() == ts && !handed.table().within(rows).isEmpty())
                .map(Handover::owed)
                .reduce(Owed::plus)
                .orElse(null);
    return owing(all == null ? null : all.within(rows), null, ts);
  }

  /** Forgets what no restore needs any more. */
  public TableLoad above(long globalCheckpoint) {
    return new TableLoad(
        owed,
        slice != null && slice.ts > globalCheckpoint ? slice : null,
        closed,
        wholeFrom > globalCheckpoint ? wholeFrom : 0,
        handovers.stream().filter(handed -> handed.ts() > globalCheckpoint).toList());
  }

  private TableLoad owing(@Nullable Owed next, @Nullable Slice latest, long ts) {
    boolean becomesWhole = isPartial() && (next == null || !next.partial());
    TableLoad load = new TableLoad(next, latest, false, becomesWhole ? ts : wholeFrom, handovers);
    return load.equals(NONE) ? NONE : load;
  }
}
