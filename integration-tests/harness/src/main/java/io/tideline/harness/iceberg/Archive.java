package io.tideline.harness.iceberg;

import io.tideline.harness.disk.TreeWatcher;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/**
 * Keeps a hard link to every file that appears in a warehouse. A snapshot so stays readable after
 * it has expired or its table is dropped, and a slow reader misses none. Thread-safe.
 */
final class Archive implements TreeWatcher.Listener {
  private static final Pattern METADATA =
      Pattern.compile("([^/]+)/([^/]+)/metadata/v\\d+(\\.gz)?\\.metadata\\.json");

  /** One commit to a table. */
  record Version(String database, String table, Path metadata, FileTime written) {}

  /** A file was deleted before it could be linked, which is no fault of the feed's. */
  static final class TooLateException extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  private final Path warehouse;
  private final String locationPrefix;
  private final Path dir;
  private final Map<Object, Version> versions = new LinkedHashMap<>();
  private final Map<String, Path> links = new HashMap<>();
  private final Set<String> missed = new HashSet<>();
  private long serial;

  /**
   * @param mounted the warehouse as the tables' metadata spells it
   */
  Archive(Path warehouse, Path mounted, Path dir) throws IOException {
    this.warehouse = warehouse;
    locationPrefix = mounted + "/";
    this.dir = Files.createDirectory(dir);
  }

  @Override
  public synchronized void appeared(Path file) throws IOException {
    String path = warehouse.relativize(file).toString();
    if (path.endsWith(".crc")) {
      return;
    }
    try {
      Path known = links.get(path);
      if (known != null && Files.isSameFile(known, file)) {
        return;
      }
      Path link = Files.createLink(dir.resolve(++serial + "-" + file.getFileName()), file);
      links.put(path, link);
      Matcher metadata = METADATA.matcher(path);
      if (metadata.matches()) {
        BasicFileAttributes attributes = Files.readAttributes(link, BasicFileAttributes.class);
        versions.putIfAbsent(
            attributes.fileKey(),
            new Version(metadata.group(1), metadata.group(2), link, attributes.lastModifiedTime()));
      }
    } catch (NoSuchFileException deleted) {
      missed.add(path);
    }
  }

  /** In the order of their commits. */
  synchronized List<Version> versions() {
    return versions.values().stream().sorted(Comparator.comparing(Version::written)).toList();
  }

  /** Whether the warehouse itself still has the file. */
  boolean isInWarehouse(String location) {
    return Files.exists(warehouse.resolve(relative(location)));
  }

  /** Reads each location from its link. */
  FileIO io() {
    return new FileIO() {
      @Override
      public InputFile newInputFile(String location) {
        return org.apache.iceberg.Files.localInput(linkOf(relative(location)).toFile());
      }

      @Override
      public OutputFile newOutputFile(String location) {
        throw new UnsupportedOperationException("The archive is only read");
      }

      @Override
      public void deleteFile(String location) {
        throw new UnsupportedOperationException("The archive is only read");
      }

      @Override
      public Map<String, String> properties() {
        return Map.of();
      }
    };
  }

  private synchronized Path linkOf(String path) {
    Path link = links.get(path);
    if (link != null) {
      return link;
    }
    if (missed.contains(path)) {
      throw new TooLateException();
    }
    throw new NotFoundException("%s was never in the warehouse", path);
  }

  private String relative(String location) {
    String path = location.replaceFirst("^file:/+", "/");
    if (!path.startsWith(locationPrefix)) {
      throw new NotFoundException("%s is outside the warehouse", location);
    }
    return path.substring(locationPrefix.length());
  }
}
