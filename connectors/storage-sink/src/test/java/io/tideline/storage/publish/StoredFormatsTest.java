package io.tideline.storage.publish;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.state.Position;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StoredFormatsTest {
  private static final Manifest MANIFEST =
      new Manifest(
          "f",
          2,
          List.of(new Manifest.Run("r", 3)),
          4,
          Map.of("n", new NameState(5, "p", Position.afterRowsAt(6), true)),
          List.of(new Step(7, 8, "a", "b", 9)));

  private static final String VERSION_1 =
      "0000000166"
          + "0000000000000002"
          + "00000001"
          + "0000000172"
          + "0000000000000003"
          + "0000000000000004"
          + "00000001"
          + "000000016e"
          + "0000000000000005"
          + "0000000170"
          + "00000010"
          + "00000000000000067fffffffffffffff"
          + "01"
          + "00000001"
          + "0000000000000007"
          + "0000000000000008"
          + "0000000161"
          + "0000000162"
          + "0000000000000009";

  @Test
  void theManifestKeepsItsBytes() throws IOException {
    assertThat(HexFormat.of().formatHex(Manifest.FORMAT.serialize(MANIFEST))).isEqualTo(VERSION_1);
    assertThat(Manifest.FORMAT.deserialize(1, HexFormat.of().parseHex(VERSION_1)))
        .isEqualTo(MANIFEST);
  }
}
