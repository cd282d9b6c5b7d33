package io.tideline.harness.disk;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/**
 * A directory that feeds reach through a symbolic link. In an outage the link leads to a plain
 * file, so nothing below it can be found or created. Files that are open stay writable.
 */
public final class Volume {
  private final Path contents;
  private final Path mount;
  private final Path blocker;

  public Volume(Path dir) throws IOException {
    Path base = dir.toAbsolutePath();
    contents = Files.createDirectories(base.resolve("volume"));
    mount = Files.createSymbolicLink(base.resolve("mount"), contents);
    blocker = Files.createFile(base.resolve("unmounted"));
  }

  /** The way in for a reader, which no outage affects. */
  public Path contents() {
    return contents;
  }

  /** The way in for a feed. */
  public Path mount() {
    return mount;
  }

  public void unmount() {
    leadTo(blocker);
  }

  public void remount() {
    leadTo(contents);
  }

  /** In one step, or a feed could create a directory in the link's place. */
  private void leadTo(Path target) {
    try {
      Files.move(
          Files.createSymbolicLink(mount.resolveSibling("next"), target),
          mount,
          StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
