package io.tideline.storage.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.storage.config.Location;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A directory. Flink's local file system would not do: it reports a failed disk as an absent file,
 * syncs no directory, and spells names by the JVM's locale.
 */
final class LocalStore implements Store {
  private final String root;

  LocalStore(Location location) {
    root = "/" + location.path() + "/";
  }

  @Override
  public void put(String path, byte[] content) throws IOException {
    String draft = Drafts.next();
    upload(draft, null, content, content.length);
    move(draft, path);
  }

  @Override
  public void upload(String path, @Nullable Path head, byte[] tail, int tailLength)
      throws IOException {
    Path file = resolve(path);
    createParent(file);
    try (FileChannel out =
        FileChannel.open(file, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
      if (head != null) {
        try (FileChannel in = FileChannel.open(head)) {
          for (long at = 0, size = in.size(); at < size; ) {
            at += in.transferTo(at, size - at, out);
          }
        }
      }
      Channels.newOutputStream(out).write(tail, 0, tailLength);
      out.force(true);
    }
    syncParent(file);
  }

  @Override
  public void move(String from, String to) throws IOException {
    Path target = resolve(to);
    createParent(target);
    Files.move(resolve(from), target, StandardCopyOption.ATOMIC_MOVE);
    syncParent(target);
  }

  @Override
  public long size(String path) throws IOException {
    try {
      return Files.size(resolve(path));
    } catch (NoSuchFileException e) {
      return ABSENT;
    }
  }

  @Override
  public @Nullable InputStream open(String path) throws IOException {
    try {
      return Files.newInputStream(resolve(path));
    } catch (NoSuchFileException e) {
      return null;
    }
  }

  @Override
  public List<String> list(String directory) throws IOException {
    try (Stream<Path> files = Files.list(resolve(directory))) {
      return files.map(file -> file.getFileName().toString()).toList();
    } catch (NoSuchFileException e) {
      return List.of();
    }
  }

  @Override
  public void delete(String path) throws IOException {
    Files.deleteIfExists(resolve(path));
  }

  /** Goes through a URI, whose escapes become the bytes of the name under any locale. */
  private Path resolve(String path) {
    StringBuilder uri = new StringBuilder("file://");
    for (byte next : (root + path).getBytes(UTF_8)) {
      uri.append(next == '/' ? "/" : "%" + HexFormat.of().toHexDigits(next));
    }
    return Path.of(URI.create(uri.toString()));
  }

  private static void createParent(Path file) throws IOException {
    Path parent = Objects.requireNonNull(file.getParent());
    if (!Files.isDirectory(parent)) {
      createParent(parent);
      Files.createDirectories(parent);
      syncParent(parent);
    }
  }

  private static void syncParent(Path file) throws IOException {
    try (FileChannel directory = FileChannel.open(Objects.requireNonNull(file.getParent()))) {
      directory.force(true);
    }
  }
}
