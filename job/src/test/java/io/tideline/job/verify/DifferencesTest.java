package io.tideline.job.verify;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.codec.schema.ColumnType;
import io.tideline.codec.schema.SqlType;
import io.tideline.job.verify.TableResult.Range;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DifferencesTest {
  private static final int TIDB = 1;
  private static final int COPY = -1;

  @Test
  void consecutiveNumbersMakeOneRangeAndEqualRowsNone() {
    Differences differences = keyed(SqlType.BIGINT);
    for (String id : List.of("10", "-3", "9", "11", "20", "21")) {
      add(differences, TIDB, 1, id);
    }
    add(differences, COPY, 1, "20");
    add(differences, COPY, 2, "21");
    add(differences, COPY, 1, (String) null);

    assertThat(differences.ranges())
        .containsExactly(
            new Range("changed", "21", "21", 1),
            new Range("extra", "NULL", "NULL", 1),
            new Range("missing", "-3", "-3", 1),
            new Range("missing", "9", "11", 3));
  }

  @Test
  void eachPartOfAKeySortsAndShowsByItsType() {
    Differences differences =
        new Differences(
            List.of(type(SqlType.INT, "binary"), type(SqlType.VARCHAR, "binary")), true);
    add(differences, TIDB, 1, "10", "a");
    add(differences, TIDB, 1, "9", "b");

    assertThat(differences.ranges()).extracting(Range::from).containsExactly("9, 0x62", "10, 0x61");
  }

  @Test
  void scatteredKeysAreJoinedAndAllCounted() {
    Differences differences = keyed(SqlType.INT);
    for (int id = 0; id < 2000; id += 2) {
      add(differences, TIDB, 1, Integer.toString(id));
    }

    assertThat(differences.ranges())
        .hasSize(20)
        .startsWith(new Range("missing", "0", "98", 50))
        .endsWith(new Range("missing", "1900", "1998", 50));
  }

  @Test
  void rowsWithoutAKeyAreCountedAndNamedByTheStartOfTheirValues() {
    Differences differences =
        new Differences(List.of(type(SqlType.INT, "binary"), type(SqlType.TEXT, "utf8mb4")), false);
    for (int side : new int[] {TIDB, TIDB, TIDB, COPY}) {
      add(differences, side, 1, "7", "x".repeat(1000));
    }

    String name = "7, " + "x".repeat(197) + "...";
    assertThat(differences.ranges()).containsExactly(new Range("missing", name, name, 2));
  }

  private static Differences keyed(SqlType key) {
    return new Differences(List.of(type(key, "binary")), true);
  }

  private static ColumnType type(SqlType type, String charset) {
    return new ColumnType(type, false, false, 20, 0, charset, List.of());
  }

  private static void add(Differences differences, int side, long rowHash, String... key) {
    differences.add(
        side,
        Arrays.hashCode(key),
        rowHash,
        Stream.of(key)
            .map(part -> part == null ? null : part.getBytes(UTF_8))
            .toArray(byte[][]::new));
  }
}
