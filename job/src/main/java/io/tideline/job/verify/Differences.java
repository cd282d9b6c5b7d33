package io.tideline.job.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.codec.schema.ColumnType;
import io.tideline.codec.schema.SqlType;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Matches some rows of the two sides by key, and names the keys that differ. Thread-safe. */
final class Differences {
  /** For each kind of difference. Beyond so many, neighbours are joined. */
  private static final int MOST_RANGES = 20;

  /** Of the values that name a row without a key. */
  private static final int MOST_CHARACTERS = 200;

  private static final class Match {
    final byte[][] key;
    long surplus;
    long hashes;

    Match(byte[][] key) {
      this.key = key;
    }
  }

  private final List<ColumnType> types;
  private final boolean keyed;
  private final Map<Long, Match> byKeyHash = new HashMap<>();

  /**
   * @param types those of the key's columns, or of all columns if there is no key
   */
  Differences(List<ColumnType> types, boolean keyed) {
    this.types = types;
    this.keyed = keyed;
  }

  /**
   * @param side 1 for TiDB, and -1 for the copy
   */
  synchronized void add(int side, long keyHash, long rowHash, byte[][] key) {
    Match match =
        byKeyHash.computeIfAbsent(keyHash, unused -> new Match(keyed ? key : abridged(key)));
    match.surplus += side;
    match.hashes += side * rowHash;
  }

  synchronized List<TableResult.Range> ranges() {
    List<TableResult.Range> ranges = new ArrayList<>();
    byKeyHash.values().stream()
        .filter(match -> match.surplus != 0 || match.hashes != 0)
        .sorted((one, other) -> compare(one.key, other.key))
        .collect(
            Collectors.groupingBy(
                match -> match.surplus > 0 ? "missing" : match.surplus < 0 ? "extra" : "changed",
                TreeMap::new,
                Collectors.toList()))
        .forEach(
            (kind, matches) -> {
              List<List<Match>> runs = runsOf(matches);
              int step = (runs.size() + MOST_RANGES - 1) / MOST_RANGES;
              for (int from = 0; from < runs.size(); from += step) {
                List<Match> joined =
                    runs.subList(from, Math.min(runs.size(), from + step)).stream()
                        .flatMap(List::stream)
                        .toList();
                ranges.add(
                    new TableResult.Range(
                        kind,
                        name(joined.get(0).key),
                        name(joined.get(joined.size() - 1).key),
                        joined.stream()
                            .mapToLong(match -> Math.max(1, Math.abs(match.surplus)))
                            .sum()));
              }
            });
    return ranges;
  }

  private List<List<Match>> runsOf(List<Match> sorted) {
    List<List<Match>> runs = new ArrayList<>();
    for (int i = 0; i < sorted.size(); i++) {
      if (i == 0 || !follows(sorted.get(i - 1).key, sorted.get(i).key)) {
        runs.add(new ArrayList<>());
      }
      runs.get(runs.size() - 1).add(sorted.get(i));
    }
    return runs;
  }

  private boolean follows(byte[][] key, byte[][] next) {
    return key.length == 1
        && isNumber(0, key, next)
        && number(next[0]).subtract(number(key[0])).compareTo(BigDecimal.ONE) == 0;
  }

  private int compare(byte[][] one, byte[][] other) {
    for (int part = 0; part < one.length; part++) {
      int order =
          isNumber(part, one, other)
              ? number(one[part]).compareTo(number(other[part]))
              : Arrays.compareUnsigned(one[part], other[part]);
      if (order != 0) {
        return order;
      }
    }
    return 0;
  }

  /** A key that is NULL in the copy is no number. */
  private boolean isNumber(int part, byte[][] one, byte[][] other) {
    SqlType type = types.get(part).sqlType();
    return keyed
        && (type.name().endsWith("INT") || type == SqlType.DECIMAL)
        && one[part] != null
        && other[part] != null;
  }

  private static BigDecimal number(byte[] text) {
    return new BigDecimal(new String(text, UTF_8));
  }

  /**
   * One short text stands in for the key, so that wide rows take no more memory than narrow ones.
   */
  private byte[][] abridged(byte[][] values) {
    String text = text(values);
    return new byte[][] {
      (text.length() > MOST_CHARACTERS ? text.substring(0, MOST_CHARACTERS) + "..." : text)
          .getBytes(UTF_8)
    };
  }

  private String name(byte[][] key) {
    return keyed ? text(key) : new String(key[0], UTF_8);
  }

  private String text(byte[][] key) {
    return IntStream.range(0, key.length)
        .mapToObj(
            part ->
                key[part] == null
                    ? "NULL"
                    : types.get(part).isBinaryString()
                        ? "0x" + HexFormat.of().formatHex(key[part])
                        : new String(key[part], UTF_8))
        .collect(Collectors.joining(", "));
  }
}
