package io.tideline.state.store;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.IOUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A directory that is known to be abandoned once the lock file beside it can be locked, which the
 * operating system allows however its owner ended.
 */
final class ScratchDirectory implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ScratchDirectory.class);
  private static final String PREFIX = "tideline-events-";

  /** In a container each process has the same pid. */
  private static final String OWN_PREFIX =
      PREFIX
          + ProcessHandle.current().pid()
          + "-"
          + ManagementFactory.getRuntimeMXBean().getStartTime()
          + "-";

  final Path path;
  private final FileChannel lock;

  ScratchDirectory(Path parent) throws IOException {
    path = Files.createDirectories(parent).resolve(OWN_PREFIX + UUID.randomUUID());
    lock = FileChannel.open(lockOf(path), CREATE_NEW, WRITE);
    try {
      // Before the directory exists, and so before anyone looks at the lock.
      lock.lock();
      Files.createDirectory(path);
    } catch (IOException e) {
      close();
      throw e;
    }
  }

  static void removeLeftovers(Path parent) {
    for (File found : contents(parent)) {
      // Closing any channel to a file drops this process's lock on it, so ours are not opened.
      String name = found.getName();
      if (name.startsWith(PREFIX) && !name.startsWith(OWN_PREFIX) && found.isDirectory()) {
        removeIfAbandoned(found.toPath());
      }
    }
  }

  /** Of the files that are directly in it. */
  long bytes() {
    return contents(path).stream().filter(File::isFile).mapToLong(File::length).sum();
  }

  @Override
  public void close() {
    remove(path);
    IOUtils.closeQuietly(lock);
  }

  private static void removeIfAbandoned(Path directory) {
    try (FileChannel probe = FileChannel.open(lockOf(directory), WRITE)) {
      if (probe.tryLock() != null) {
        LOG.info("Removing {}, which a process left when it was killed.", directory);
        remove(directory);
      }
    } catch (NoSuchFileException | OverlappingFileLockException e) {
      LOG.debug("{} has no lock file, or another reader is removing it.", directory);
    } catch (IOException e) {
      LOG.warn("{} may be left over, and cannot be checked: {}", directory, e.toString());
    }
  }

  private static void remove(Path directory) {
    try {
      FileUtils.deleteDirectory(directory.toFile());
      Files.deleteIfExists(lockOf(directory));
    } catch (IOException e) {
      LOG.warn("{} cannot be removed: {}", directory, e.toString());
    }
  }

  private static Path lockOf(Path directory) {
    return directory.resolveSibling(directory.getFileName() + ".lock");
  }

  private static List<File> contents(Path directory) {
    File[] files = directory.toFile().listFiles();
    return files == null ? List.of() : List.of(files);
  }
}
