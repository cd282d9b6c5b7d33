package io.tideline.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.state.format.StoredFormat;
import java.io.DataInput;
import java.io.IOException;
import java.util.Arrays;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

/** The bytes here are what savepoints hold. Add a version; never change one. */
class StoredFormatsTest {
  @Test
  void tableCheckpointVersion1() throws IOException {
    Position row = RawRow.of(0x20, 0x10, new byte[] {0x74}, new byte[1], null).position();
    TableCheckpoint checkpoint = new TableCheckpoint(row, 7);
    byte[] stored =
        bytes(
            "00000001 0000001e 00000012 0000000000000020 0000000000000010 02 74 0000000000000007");

    assertThat(TableCheckpoint.FORMAT.unpack(stored)).isEqualTo(checkpoint);
    assertThat(TableCheckpoint.FORMAT.pack(checkpoint)).isEqualTo(stored);
  }

  @Test
  void everyEarlierVersionStaysReadable() throws IOException {
    StoredFormat<Long> format =
        new StoredFormat<>(
            "number", (n, out) -> out.writeLong(n), in -> (long) in.readInt(), DataInput::readLong);

    assertThat(format.deserialize(1, bytes("00000005"))).isEqualTo(5);
    assertThat(format.pack(5L)).isEqualTo(bytes("00000002 00000008 0000000000000005"));
  }

  @Test
  void aNewerVersionIsRefused() {
    assertThatThrownBy(() -> TableCheckpoint.FORMAT.deserialize(2, new byte[0]))
        .hasMessageContaining("table checkpoint has version 2, and this Tideline reads up to 1");
  }

  @Test
  void anyOtherLengthIsDamage() throws IOException {
    byte[] whole = TableCheckpoint.FORMAT.serialize(TableCheckpoint.NONE);
    for (int length = 0; length <= whole.length + 1; length++) {
      byte[] other = Arrays.copyOf(whole, length);
      if (length != whole.length) {
        assertThatThrownBy(() -> TableCheckpoint.FORMAT.deserialize(1, other))
            .hasMessageContaining("is damaged");
      }
    }
  }

  private static byte[] bytes(String hex) {
    return HexFormat.of().parseHex(hex.replace(" ", ""));
  }
}
