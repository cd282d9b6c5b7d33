package io.tideline.kafka.format;

import io.tideline.formats.protocol.Json;
import io.tideline.formats.protocol.Payload;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.UUID;
import org.apache.flink.core.fs.FSDataOutputStream;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;

/**
 * Puts whole messages on a Flink file system. A replay writes a new file and leaves the old one.
 */
final class ClaimCheck {
  private ClaimCheck() {}

  /** Returns the file's location, once it is durable. */
  static String store(Payload message, String folder, boolean rawValue) {
    String location = folder + "/" + UUID.randomUUID() + ".json";
    byte[] content =
        rawValue
            ? Objects.requireNonNull(message.value())
            : Json.bytes(
                Json.object().put("key", message.key()).put("value", message.value()).toString());
    Path path = new Path(location);
    try (FSDataOutputStream out =
        path.getFileSystem().create(path, FileSystem.WriteMode.NO_OVERWRITE)) {
      out.write(content);
      out.sync();
    } catch (IOException e) {
      throw new UncheckedIOException(
          "A large message cannot be written to %s. Check claim-check-storage-uri, and that Flink has that file system."
              .formatted(folder),
          e);
    }
    return location;
  }
}
