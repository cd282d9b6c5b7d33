package io.tideline.iceberg.publish;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RepeatedKeysTest {
  @TempDir Path dir;

  /** All keys fit, or are dealt to files once, or twice. */
  @ParameterizedTest
  @ValueSource(longs = {Long.MAX_VALUE, 100_000, 12_000})
  void findsEachKeysPlacesInTurn(long memory) throws Exception {
    Random random = new Random(1);
    Map<Integer, Integer> latest = new HashMap<>();
    Map<Integer, Integer> expected = new HashMap<>();
    Map<Integer, Integer> found = new HashMap<>();
    try (RepeatedKeys keys = new RepeatedKeys(memory, dir, found::put)) {
      for (int place = 0; place < 12_000; place++) {
        int key = random.nextInt(6_000);
        keys.add(ByteBuffer.allocate(4).putInt(key).array(), place);
        Integer earlier = latest.put(key, place);
        if (earlier != null) {
          expected.put(earlier, place);
        }
      }
      assertThat(dir.toFile().list().length > 0).isEqualTo(memory != Long.MAX_VALUE);
      keys.finish();
    }

    assertThat(found).isEqualTo(expected);
    assertThat(dir).isEmptyDirectory();
  }
}
