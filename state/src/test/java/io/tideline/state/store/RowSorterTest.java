package io.tideline.state.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.state.RawRow;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RowSorterTest {
  /** The wide spreads leave no room for an index beside the commit ts. */
  @ParameterizedTest
  @ValueSource(longs = {1, 1L << 20, 1L << 54, Long.MAX_VALUE / 8})
  void givesWhatAPlainSortWould(long spread) {
    Random random = new Random(spread);
    for (int round = 0; round < 200; round++) {
      List<RawRow> rows = new ArrayList<>();
      for (int i = random.nextInt(600); i > 0; i--) {
        long commitTs = random.nextInt(8) * spread + random.nextInt(50);
        rows.add(RawRow.of(commitTs, 1, new byte[] {(byte) random.nextInt(9)}, null, null));
      }

      assertThat(RowSorter.sorted(rows).stream().map(RawRow::position).toList())
          .isEqualTo(rows.stream().map(RawRow::position).sorted().toList());
    }
  }
}
