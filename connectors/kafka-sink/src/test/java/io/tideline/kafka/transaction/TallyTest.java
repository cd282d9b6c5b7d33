package io.tideline.kafka.transaction;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HexFormat;
import org.junit.jupiter.api.Test;

class TallyTest {
  @Test
  void version1KeepsItsBytesAndItsKey() throws Exception {
    Tally tally = new Tally(0x50000001L, 2, "a.b", 3);
    byte[] stored =
        HexFormat.of()
            .parseHex(
                "00000001"
                    + "0000001f"
                    + "0000000050000001"
                    + "0000000000000002"
                    + "00000003612e62"
                    + "0000000000000003");

    assertThat(Tally.FORMAT.pack(tally)).isEqualTo(stored);
    assertThat(Tally.FORMAT.unpack(stored)).isEqualTo(tally);
    assertThat(TransactionLog.spanOf(tally)).isEqualTo(5);
  }
}
