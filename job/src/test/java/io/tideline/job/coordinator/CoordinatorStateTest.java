package io.tideline.job.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

/** The bytes here are what savepoints hold. Add a version; never change one. */
class CoordinatorStateTest {
  @Test
  void version1() throws IOException {
    byte[] stored = HexFormat.of().parseHex("000000010000001000000000000000050000000000000006");

    assertThat(CoordinatorState.FORMAT.unpack(stored)).isEqualTo(new CoordinatorState(5, 6));
    assertThat(CoordinatorState.FORMAT.pack(new CoordinatorState(5, 6))).isEqualTo(stored);
  }
}
