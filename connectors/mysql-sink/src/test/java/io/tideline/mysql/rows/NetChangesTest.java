package io.tideline.mysql.rows;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.state.RawRow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NetChangesTest {
  /** A row is a unique code and a note. The source splits an update of the code. */
  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5})
  void anyRunOfChangesComesToTheSameTableWithoutACollision(long seed) {
    Random random = new Random(seed);
    Map<Byte, byte[]> source = new HashMap<>();
    Map<Byte, Byte> noteByCode = new HashMap<>();
    long ts = 0;
    for (int round = 0; round < 200; round++) {
      List<RawRow> lane = new ArrayList<>();
      for (int left = random.nextInt(20); left > 0; left--) {
        byte id = (byte) random.nextInt(6);
        byte[] before = source.get(id);
        byte[] after =
            before != null && random.nextBoolean()
                ? null
                : new byte[] {
                  before != null ? before[0] : (byte) random.nextInt(6), (byte) random.nextInt(3)
                };
        if (before != null || source.values().stream().noneMatch(row -> row[0] == after[0])) {
          source.compute(id, (key, old) -> after);
          lane.add(RawRow.of(++ts, 1, new byte[] {id}, after, before));
        }
      }

      NetChanges net = new NetChanges();
      net.add(lane, false, (key, before, after) -> Arrays.equals(before, after));
      net.deletes()
          .forEach(row -> assertThat(noteByCode.remove(row.value()[0])).isEqualTo(row.value()[1]));
      net.updates()
          .forEach(
              row ->
                  assertThat(noteByCode.put(row.value()[0], row.value()[1]))
                      .isNotNull()
                      .isNotEqualTo(row.value()[1]));
      net.inserts()
          .forEach(row -> assertThat(noteByCode.put(row.value()[0], row.value()[1])).isNull());

      assertThat(noteByCode)
          .isEqualTo(
              source.values().stream().collect(Collectors.toMap(row -> row[0], row -> row[1])));
    }
  }
}
