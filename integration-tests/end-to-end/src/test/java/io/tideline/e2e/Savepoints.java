package io.tideline.e2e;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;

/** Tampers with savepoints. */
final class Savepoints {
  private Savepoints() {}

  /** Each character stands for one byte. */
  static void replace(String savepoint, String found, String ofSameLength) throws IOException {
    Path metadata = Path.of(URI.create(savepoint)).resolve("_metadata");
    String bytes = Files.readString(metadata, ISO_8859_1);
    assertThat(bytes).contains(found);
    Files.writeString(metadata, bytes.replace(found, ofSameLength), ISO_8859_1);
  }
}
