package io.tideline.job.verify;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.row.Row;
import io.tideline.codec.row.RowDecoder;
import io.tideline.codec.schema.Names;
import io.tideline.core.destination.Copy;
import io.tideline.core.destination.DestinationException;
import io.tideline.core.rules.TableView;
import io.tideline.source.split.TableRanges;
import io.tideline.tikv.KeyRange;
import io.tideline.tikv.Tso;
import io.tideline.tikv.kv.SnapshotScanner;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Compares one table in bounded memory, whatever order each side gives its rows in. A first pass
 * sums the rows' hashes in buckets, by key. Only if some sums differ does a second one collect the
 * keys of those buckets.
 */
final class TableComparison {
  private static final int BUCKETS = 1 << 16;

  /** How many rows of each side the second pass keeps, about. */
  private static final long MOST_ROWS_KEPT = 100_000;

  private static final HashFunction HASH = Hashing.farmHashFingerprint64();

  private interface Tally {
    /**
     * @param side 1 for TiDB, and -1 for the copy
     */
    void add(int side, long keyHash, long rowHash, byte[][] key);
  }

  private final Verification.Sides sides;
  private final Copy copy;
  private final TableDefinition definition;
  private final TableView view;
  private final RowDecoder decoder;
  private final boolean keyed;

  /** The places of the columns that tell rows apart: the key's, or else all. */
  private final int[] naming;

  /** Where those lie among the shown columns. */
  private final int[] key;

  TableComparison(Verification.Sides sides, TableDefinition definition, TableView view)
      throws DestinationException {
    this.sides = sides;
    copy = sides.copy().of(view);
    this.definition = definition;
    this.view = view;
    decoder = view.decoder(ZoneOffset.UTC);
    keyed = view.identity().length > 0;
    naming = keyed ? view.identity() : view.shown();
    key = IntStream.of(naming).map(place -> Arrays.binarySearch(view.shown(), place)).toArray();
  }

  TableResult run() throws DestinationException, InterruptedException, ExecutionException {
    String name = Names.quoted(view.database(), view.table().name());
    List<String> keyColumns =
        IntStream.of(view.identity()).mapToObj(place -> view.column(place).name()).toList();
    AtomicLongArray sums = new AtomicLongArray(BUCKETS);
    LongAdder rows = new LongAdder();
    LongAdder copied = new LongAdder();
    String problem =
        pass(
            (side, keyHash, rowHash, unused) -> {
              sums.addAndGet(bucketOf(keyHash), side * rowHash);
              (side > 0 ? rows : copied).increment();
            });
    int[] differing = IntStream.range(0, BUCKETS).filter(bucket -> sums.get(bucket) != 0).toArray();
    if (problem == null && differing.length == 0) {
      return new TableResult(
          name,
          TableResult.Verdict.EQUAL,
          keyColumns,
          rows.sum(),
          copied.sum(),
          List.of(),
          true,
          null);
    }
    long room =
        Math.max(1, MOST_ROWS_KEPT * BUCKETS / Math.max(1, Math.max(rows.sum(), copied.sum())));
    BitSet chosen = new BitSet(BUCKETS);
    IntStream.of(differing).limit(room).forEach(chosen::set);
    Differences differences =
        new Differences(
            IntStream.of(naming).mapToObj(place -> view.column(place).type()).toList(), keyed);
    if (problem == null) {
      problem =
          pass(
              (side, keyHash, rowHash, values) -> {
                if (chosen.get(bucketOf(keyHash))) {
                  differences.add(side, keyHash, rowHash, values);
                }
              });
    }
    return problem != null
        ? TableResult.without(
            name,
            TableResult.Verdict.DIFFERENT,
            "It cannot be read in the target: " + problem + ".")
        : new TableResult(
            name,
            TableResult.Verdict.DIFFERENT,
            keyColumns,
            rows.sum(),
            copied.sum(),
            differences.ranges(),
            differing.length <= room,
            null);
  }

  /** Reads TiKV's regions on the shared threads, and the copy on this one. */
  private @Nullable String pass(Tally tally)
      throws DestinationException, InterruptedException, ExecutionException {
    List<Future<?>> regions = new ArrayList<>();
    for (KeyRange range : TableRanges.byRegion(definition, sides.cluster().pd())) {
      regions.add(
          sides
              .scanners()
              .submit(
                  () ->
                      new SnapshotScanner(sides.cluster(), copy.ts())
                          .scan(range, (rowKey, value) -> add(tally, 1, spell(rowKey, value)))));
    }
    String problem = copy.read(view, values -> add(tally, -1, values));
    for (Future<?> region : regions) {
      if (problem == null) {
        region.get();
      } else {
        region.cancel(false);
      }
    }
    return problem;
  }

  private byte[][] spell(byte[] rowKey, byte[] value) {
    Row row = decoder.decode(rowKey, value, Tso.millis(copy.ts()));
    int[] shown = view.shown();
    byte[][] values = new byte[shown.length][];
    for (int i = 0; i < shown.length; i++) {
      values[i] =
          row.isNull(shown[i]) ? null : copy.spell(row, shown[i], view.column(shown[i]).type());
    }
    sides.rowsRead().increment();
    return values;
  }

  private void add(Tally tally, int side, byte[][] values) {
    byte[][] keyValues = new byte[key.length][];
    Arrays.setAll(keyValues, part -> values[key[part]]);
    long rowHash = hash(values);
    tally.add(side, keyed ? hash(keyValues) : rowHash, rowHash, keyValues);
  }

  private static long hash(byte[][] values) {
    Hasher hasher = HASH.newHasher(256);
    for (byte[] value : values) {
      hasher
          .putInt(value == null ? -1 : value.length)
          .putBytes(value == null ? new byte[0] : value);
    }
    return hasher.hash().asLong();
  }

  private static int bucketOf(long keyHash) {
    return (int) keyHash & (BUCKETS - 1);
  }
}
