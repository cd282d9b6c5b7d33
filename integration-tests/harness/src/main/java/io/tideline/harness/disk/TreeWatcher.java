package io.tideline.harness.disk;

import static java.nio.file.StandardWatchEventKinds.ENTRY_CREATE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_MODIFY;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Reports the files below a directory as the operating system announces them. Thread-safe. */
public final class TreeWatcher implements AutoCloseable {
  /** Called under the watcher's lock. The file may be gone again. */
  public interface Listener {
    /** May be called more than once for a file. */
    default void appeared(Path file) throws IOException {}

    /** The file was written to under this name. */
    default void written(Path file) {}
  }

  private static final long PAUSE_MILLIS = 20;

  /** Puts v9 before v10. */
  private static final Comparator<String> NUMERIC =
      Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder());

  private final Path root;
  private final Listener listener;
  private final WatchService service;
  private final Map<WatchKey, Path> directories = new HashMap<>();
  private final Repeater repeater;

  public TreeWatcher(Path root, Listener listener) throws IOException {
    this.root = root;
    this.listener = listener;
    service = root.getFileSystem().newWatchService();
    enter(root);
    repeater = new Repeater(PAUSE_MILLIS, this::drain);
  }

  /** Returns once every file that exists now has been reported. */
  public synchronized void catchUp() throws IOException {
    repeater.rethrow();
    drain();
    enter(root);
  }

  @Override
  public void close() throws IOException {
    repeater.close();
    service.close();
  }

  private synchronized void drain() throws IOException {
    for (WatchKey key = service.poll(); key != null; key = service.poll()) {
      Path directory = directories.getOrDefault(key, root);
      List<WatchEvent<?>> events = key.pollEvents();
      key.reset();
      for (WatchEvent<?> event : events) {
        if (!(event.context() instanceof Path name)) {
          // Events were lost.
          enter(directory);
        } else if (event.kind().equals(ENTRY_CREATE)) {
          enter(directory.resolve(name));
        } else {
          listener.written(directory.resolve(name));
        }
      }
    }
  }

  /** Registers before it lists, so that no file falls between the two. */
  private void enter(Path path) throws IOException {
    if (!Files.isDirectory(path)) {
      listener.appeared(path);
      return;
    }
    try {
      directories.put(path.register(service, ENTRY_CREATE, ENTRY_MODIFY), path);
    } catch (NoSuchFileException | NotDirectoryException removed) {
      return;
    }
    String[] names = Objects.requireNonNullElse(path.toFile().list(), new String[0]);
    Arrays.sort(names, NUMERIC);
    for (String name : names) {
      enter(path.resolve(name));
    }
  }
}
