package io.tideline.source.split;

import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.key.Handles;
import io.tideline.state.format.Fields;
import io.tideline.tikv.KeyRange;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A set of keys, as ranges that neither overlap nor touch. Immutable. */
public final class KeySpans implements Serializable {
  public static final KeySpans NONE = new KeySpans(new byte[0][]);

  private static final long serialVersionUID = 1L;

  /** Ascending: the start of a range, its exclusive end, the next start, and so on. */
  private final byte[][] bounds;

  private KeySpans(byte[][] bounds) {
    this.bounds = bounds;
  }

  /** Each range must have an end. */
  public static KeySpans of(Collection<KeyRange> ranges) {
    List<byte[]> bounds = new ArrayList<>();
    for (KeyRange range :
        ranges.stream()
            .filter(range -> !range.isEmpty())
            .sorted(Comparator.comparing(KeyRange::start, KeyRange.ORDER))
            .toList()) {
      byte[] start = range.start().toByteArray();
      byte[] end = range.end().toByteArray();
      int last = bounds.size() - 1;
      if (last < 0 || Arrays.compareUnsigned(bounds.get(last), start) < 0) {
        bounds.addAll(List.of(start, end));
      } else if (Arrays.compareUnsigned(bounds.get(last), end) < 0) {
        bounds.set(last, end);
      }
    }
    return new KeySpans(bounds.toArray(byte[][]::new));
  }

  public static KeySpans rowsOf(TableDefinition table) {
    return of(table.physicalIds().stream().map(TableRanges::rowsOf).toList());
  }

  public static KeySpans read(DataInput in) throws IOException {
    return of(Fields.readList(SnapshotShare::readRange, in));
  }

  public void write(DataOutput out) throws IOException {
    Fields.writeList(ranges(), SnapshotShare::writeRange, out);
  }

  public boolean isEmpty() {
    return bounds.length == 0;
  }

  /** Whether it has the key that lies in {@code bytes} from {@code from} up to {@code to}. */
  public boolean contains(byte[] bytes, int from, int to) {
    int passed = 0;
    for (int high = bounds.length; passed < high; ) {
      int middle = (passed + high) >>> 1;
      if (Arrays.compareUnsigned(bounds[middle], 0, bounds[middle].length, bytes, from, to) <= 0) {
        passed = middle + 1;
      } else {
        high = middle;
      }
    }
    return passed % 2 == 1;
  }

  public List<KeyRange> ranges() {
    return IntStream.range(0, bounds.length / 2)
        .mapToObj(i -> KeyRange.of(bounds[2 * i], bounds[2 * i + 1]))
        .toList();
  }

  /** What the ranges mean for a table that an integer key clusters. */
  public List<Handles> handles() {
    return IntStream.range(0, bounds.length / 2)
        .boxed()
        .flatMap(i -> Stream.ofNullable(Handles.between(bounds[2 * i], bounds[2 * i + 1])))
        .toList();
  }

  /** Its keys, cut along some ranges. Those must not overlap. */
  public List<KeyRange> cutAlong(List<KeyRange> regions) {
    List<KeyRange> cuts =
        regions.stream().sorted(Comparator.comparing(KeyRange::start, KeyRange.ORDER)).toList();
    List<KeyRange> own = ranges();
    List<KeyRange> pieces = new ArrayList<>();
    for (int i = 0, j = 0; i < own.size() && j < cuts.size(); ) {
      KeyRange piece = own.get(i).intersect(cuts.get(j));
      if (!piece.isEmpty()) {
        pieces.add(piece);
      }
      if (piece.end().equals(own.get(i).end())) {
        i++;
      } else {
        j++;
      }
    }
    return pieces;
  }

  public KeySpans plus(KeySpans other) {
    return combine(other, (mine, theirs) -> mine || theirs);
  }

  public KeySpans minus(KeySpans other) {
    return combine(other, (mine, theirs) -> mine && !theirs);
  }

  public KeySpans within(KeySpans other) {
    return combine(other, (mine, theirs) -> mine && theirs);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof KeySpans spans && Arrays.deepEquals(bounds, spans.bounds);
  }

  @Override
  public int hashCode() {
    return Arrays.deepHashCode(bounds);
  }

  /** Leaves out the keys, which hold column values. */
  @Override
  public String toString() {
    return bounds.length / 2 + " range(s)";
  }

  private KeySpans combine(KeySpans other, BiPredicate<Boolean, Boolean> keeps) {
    List<byte[]> result = new ArrayList<>();
    for (byte[] bound :
        Stream.concat(Stream.of(bounds), Stream.of(other.bounds))
            .sorted(Arrays::compareUnsigned)
            .toList()) {
      boolean inside = result.size() % 2 == 1;
      if (keeps.test(contains(bound, 0, bound.length), other.contains(bound, 0, bound.length))
          != inside) {
        result.add(bound);
      }
    }
    return new KeySpans(result.toArray(byte[][]::new));
  }
}
