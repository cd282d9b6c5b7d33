package io.tideline.storage.stage;

import io.tideline.codec.text.TextBuffer;
import io.tideline.state.Position;
import io.tideline.storage.store.Store;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** A data file that still grows: its older lines on the local disk, and its newest in memory. */
final class OpenFile {
  final String name;
  final String tableDirectory;
  final String partitionLevel;
  final boolean existing;
  final Position first;
  Position last;
  TextBuffer buffer = new TextBuffer();

  private final Path spool;
  private long spooled;

  OpenFile(
      String name,
      String tableDirectory,
      String partitionLevel,
      boolean existing,
      Position first,
      Path spool) {
    this.name = name;
    this.tableDirectory = tableDirectory;
    this.partitionLevel = partitionLevel;
    this.existing = existing;
    this.first = first;
    this.spool = spool;
    last = first;
  }

  long size() {
    return spooled + buffer.length();
  }

  long spooled() {
    return spooled;
  }

  /** Empties the buffer. The file is closed again, as thousands of tables may be busy. */
  void spill() throws IOException {
    if (buffer.length() > 0) {
      try (OutputStream out =
          Files.newOutputStream(spool, StandardOpenOption.CREATE, StandardOpenOption.APPEND)) {
        out.write(buffer.array(), 0, buffer.length());
      }
      spooled += buffer.length();
      buffer.clear();
    }
  }

  /** Called once, on any thread, after the last line. */
  void upload(Store store, String path) throws IOException {
    store.upload(path, spooled > 0 ? spool : null, buffer.array(), buffer.length());
    Files.deleteIfExists(spool);
  }
}
