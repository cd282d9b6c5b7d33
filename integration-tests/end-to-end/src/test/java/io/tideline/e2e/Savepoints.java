package io.tideline.e2e;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;

/** Looks into savepoints, and tampers with them. They are small enough to be one file. */
final class Savepoints {
  private Savepoints() {}

  static String contents(String savepoint) throws IOException {
    assertThat(metadataOf(savepoint).getParent().toFile().list()).hasSize(1);
    return Files.readString(metadataOf(savepoint), ISO_8859_1);
  }

  /** Each character stands for one byte. */
  static void replace(String savepoint, String found, String ofSameLength) throws IOException {
    String bytes = contents(savepoint);
    assertThat(bytes).contains(found);
    Files.writeString(metadataOf(savepoint), bytes.replace(found, ofSameLength), ISO_8859_1);
  }

  private static Path metadataOf(String savepoint) {
    return Path.of(URI.create(savepoint)).resolve("_metadata");
  }
}
