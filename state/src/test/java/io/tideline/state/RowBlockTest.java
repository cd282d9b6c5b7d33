package io.tideline.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RowBlockTest {
  private final Random random = new Random(1);

  @Test
  void holdsAndFiltersWhatAListWould() {
    for (int round = 0; round < 300; round++) {
      List<RawRow> rows = rows(random.nextInt(12));
      RowBlock block = RowBlock.of(rows);
      long ts = random.nextInt(8);
      long gone = random.nextInt(4);

      assertHolds(block, rows);
      assertHolds(RowBlock.wrap(block.bytes()), rows);
      assertHolds(
          block.upTo(ts), rows.stream().filter(row -> row.position().commitTs() <= ts).toList());
      assertHolds(
          block.filter((bytes, keyAt, keyEnd, commitTs) -> bytes[keyAt] != gone),
          rows.stream().filter(row -> row.key()[0] != gone).toList());
    }
  }

  @Test
  void cursorsCompareAsPositionsDo() {
    List<RawRow> rows = rows(60);
    for (RawRow one : rows) {
      RowCursor cursor = RowBlock.of(List.of(one)).cursor();
      RowCursor other = RowBlock.of(rows).cursor();
      for (RawRow row : rows) {
        int expected = Integer.signum(one.position().compareTo(row.position()));
        assertThat(Integer.signum(cursor.compareTo(other))).isEqualTo(expected);
        assertThat(Integer.signum(cursor.compareTo(row.position()))).isEqualTo(expected);
        other.advance();
      }
    }
  }

  @Test
  void aRowThatIsCutShortIsRefused() {
    byte[] bytes = RowBlock.of(List.of(RawRow.of(1, 1, new byte[4], new byte[9], null))).bytes();

    assertThatThrownBy(() -> RowBlock.wrap(Arrays.copyOf(bytes, bytes.length - 1)))
        .hasMessage("A block of rows is damaged.");
  }

  private static void assertHolds(RowBlock block, List<RawRow> rows) {
    assertThat(block.toList()).usingRecursiveComparison().isEqualTo(rows);
    assertThat(block.size()).isEqualTo(rows.size());
    assertThat((long) block.rowBytes()).isEqualTo(rows.stream().mapToLong(RawRow::bytes).sum());
    if (!rows.isEmpty()) {
      assertThat(block.first()).isEqualTo(rows.get(0).position());
      assertThat(block.last()).isEqualTo(rows.get(rows.size() - 1).position());
    }
  }

  private List<RawRow> rows(int count) {
    List<RawRow> rows = new ArrayList<>();
    while (rows.size() < count) {
      byte[] key = new byte[12 + random.nextInt(2)];
      key[0] = (byte) random.nextInt(3);
      key[11] = (byte) (random.nextInt(3) * 100);
      rows.add(RawRow.of(1 + random.nextInt(6), random.nextInt(2), key, value(), value()));
      if (random.nextInt(5) == 0) {
        rows.addAll(RawRow.split(1 + random.nextInt(6), 2, key, new byte[0], key));
      }
    }
    rows.sort(Comparator.comparing(RawRow::position));
    return rows;
  }

  private byte[] value() {
    byte[] value = new byte[random.nextInt(4)];
    random.nextBytes(value);
    return random.nextInt(3) == 0 ? null : value;
  }
}
