package io.tideline.storage.store;

import io.tideline.storage.config.Location;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Files under one prefix, named by relative paths. Any thread may call it. A file counts as absent
 * only if the store says so; a store that does not answer is an {@link IOException}.
 */
public interface Store {
  long ABSENT = -1;

  /** The directory under the prefix that is Tideline's own. */
  String PRIVATE = ".tideline";

  /**
   * Does not connect yet.
   *
   * @throws MissingPluginException if this process has no file system for the scheme
   */
  static Store open(Location location) throws IOException {
    return location.isLocal() ? new LocalStore(location) : new FlinkStore(location);
  }

  /** Creates or replaces a small file, which a reader sees whole or not at all. */
  void put(String path, byte[] content) throws IOException;

  /**
   * Writes a file that no one reads until this has returned: a local file, if any, and more bytes.
   */
  void upload(String path, @Nullable Path head, byte[] tail, int tailLength) throws IOException;

  /** The target, which must be absent, appears whole. After a failure both files may exist. */
  void move(String from, String to) throws IOException;

  /** {@link #ABSENT} if there is no such file. */
  long size(String path) throws IOException;

  /** Null if there is no such file. */
  @Nullable InputStream open(String path) throws IOException;

  /** The names in a directory; none if there is no such directory. */
  List<String> list(String directory) throws IOException;

  /** Does nothing if there is no such file. */
  void delete(String path) throws IOException;

  /** Null if there is no such file. */
  default byte @Nullable [] read(String path) throws IOException {
    try (InputStream in = open(path)) {
      return in == null ? null : in.readAllBytes();
    }
  }
}
