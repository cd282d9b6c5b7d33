package io.tideline.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.source.enumerator.EnumeratorState;
import io.tideline.source.split.TableSplit;
import io.tideline.state.Position;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The bytes here are what savepoints hold. Add a version; never change one. */
class StoredFormatsTest {
  private static final TableSplit SPLIT = new TableSplit("t", 9, Position.afterRowsAt(8));
  private static final String SPLIT_V1 =
      "00000001 74 0000000000000009 00000010 0000000000000008 7fffffffffffffff";

  @Test
  void tableSplitVersion1() throws IOException {
    assertThat(TableSplit.FORMAT.deserialize(1, bytes(SPLIT_V1))).isEqualTo(SPLIT);
    assertThat(TableSplit.FORMAT.serialize(SPLIT)).isEqualTo(bytes(SPLIT_V1));
  }

  @Test
  void enumeratorStateVersion1() throws IOException {
    EnumeratorState state = new EnumeratorState("f", 2, 3, List.of(SPLIT));
    byte[] stored = bytes("00000001 66 0000000000000002 0000000000000003 00000001" + SPLIT_V1);

    assertThat(EnumeratorState.FORMAT.deserialize(1, stored)).isEqualTo(state);
    assertThat(EnumeratorState.FORMAT.serialize(state)).isEqualTo(stored);
  }

  private static byte[] bytes(String hex) {
    return HexFormat.of().parseHex(hex.replace(" ", ""));
  }
}
