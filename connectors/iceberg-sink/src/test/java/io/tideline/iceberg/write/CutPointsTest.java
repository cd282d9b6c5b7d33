package io.tideline.iceberg.write;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

class CutPointsTest {
  /** Savepoints hold these bytes. */
  @Test
  void storedVersion1() throws IOException {
    CutPoints.Stored stored = new CutPoints.Stored(7, List.of(5L));
    byte[] pinned = HexFormat.of().parseHex("0000000000000007000000010000000000000005");
    assertThat(CutPoints.Stored.FORMAT.serialize(stored)).isEqualTo(pinned);
    assertThat(CutPoints.Stored.FORMAT.deserialize(1, pinned)).isEqualTo(stored);
  }
}
