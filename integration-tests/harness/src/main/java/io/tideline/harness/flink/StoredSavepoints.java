package io.tideline.harness.flink;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Keeps a savepoint in the repository, for later versions to restore. */
public final class StoredSavepoints {
  private StoredSavepoints() {}

  /**
   * Copies a savepoint that is one file. Flink labels each piece of state inside it with a path
   * that it never opens; the directory in those labels is overwritten, at the same length.
   */
  public static void copy(String savepoint, Path target) throws IOException {
    Path directory = Path.of(URI.create(savepoint));
    try (Stream<Path> files = Files.list(directory)) {
      if (files.count() != 1) {
        throw new IOException(savepoint + " holds too much state to be stored as one file.");
      }
    }
    String path = directory.toString();
    String bytes = Files.readString(directory.resolve("_metadata"), ISO_8859_1);
    Files.writeString(
        Files.createDirectories(target).resolve("_metadata"),
        bytes.replace(path, "/" + "x".repeat(path.length() - 1)),
        ISO_8859_1);
  }
}
