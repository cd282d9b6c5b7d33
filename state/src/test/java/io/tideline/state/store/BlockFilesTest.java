package io.tideline.state.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.state.Position;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BlockFilesTest {
  private static final byte[] ONE = {1, 2, 3};
  private static final byte[] OTHER = {4, 5};

  @TempDir Path dir;
  private BlockFiles files;
  private List<byte[]> addresses;

  @BeforeEach
  void writeAFile() throws IOException {
    files = new BlockFiles(dir);
    addresses = files.write(span(7, 10, 20), List.of(ONE, OTHER));
  }

  @Test
  void aFileStaysUntilAllItsKeysAreDeleted() throws IOException {
    files.onDeleted(span(6, 0, 99));
    files.onDeleted(span(8, 0, 99));
    files.onDeleted(span(7, 12, 13));
    files.onDeleted(span(7, 0, 14));
    files.onDeleted(span(7, 16, 99));
    assertThat(files.read(addresses.get(0))).isEqualTo(ONE);
    assertThat(files.read(addresses.get(1))).isEqualTo(OTHER);
    assertThat(files.bytes()).isEqualTo(5);

    files.onDeleted(span(7, 14, 16));
    assertThat(dir).isEmptyDirectory();
    assertThat(files.bytes()).isZero();
  }

  @Test
  void oneDeleteCanCoverSeveralLogs() throws IOException {
    files.write(span(8, 1, 2), List.of(ONE));
    byte[] spared = files.write(span(9, 1, 2), List.of(OTHER)).get(0);

    files.onDeleted(new Span(span(7, 0, 0).start(), Blocks.logOf(span(9, 0, 0).start())));

    assertThat(dir.toFile().list()).hasSize(1);
    assertThat(files.read(spared)).isEqualTo(OTHER);
  }

  @Test
  void aDamagedOrShortBlockIsNotRead() throws IOException {
    Files.write(dir.toFile().listFiles()[0].toPath(), new byte[] {1, 9, 3, 4});

    assertThatThrownBy(() -> files.read(addresses.get(0))).hasMessageContaining("checksum");
    assertThatThrownBy(() -> files.read(addresses.get(1))).isInstanceOf(IOException.class);
  }

  private static Span span(long log, long fromTs, long toTs) {
    return new Span(
        Blocks.above(log, Position.afterRowsAt(fromTs)),
        Blocks.above(log, Position.afterRowsAt(toTs)));
  }
}
