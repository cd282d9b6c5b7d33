package io.tideline.iceberg.config;

import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.attribute.BasicFileAttributes;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * {@code file://} for Iceberg. Hadoop's own version starts a process for each file's permissions,
 * does not sync what it writes, and renames over an existing file, which would lose a commit.
 */
public final class LocalFiles extends RawLocalFileSystem {
  static void install(Configuration hadoop) {
    hadoop.set("fs.file.impl", LocalFiles.class.getName());
    // Hadoop's cache is shared by the JVM, and may hold its own version already.
    hadoop.setBoolean("fs.file.impl.disable.cache", true);
  }

  /** The process's umask decides. */
  @Override
  public void setPermission(Path path, FsPermission permission) {}

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    try {
      BasicFileAttributes file =
          Files.readAttributes(pathToFile(path).toPath(), BasicFileAttributes.class);
      return new FileStatus(
          file.size(),
          file.isDirectory(),
          1,
          getDefaultBlockSize(path),
          file.lastModifiedTime().toMillis(),
          makeQualified(path));
    } catch (NoSuchFileException e) {
      throw new FileNotFoundException(path + " does not exist");
    }
  }

  /** Of two processes that rename a file to one name, only one succeeds. */
  @Override
  public boolean rename(Path from, Path to) throws IOException {
    if (getFileStatus(from).isDirectory()) {
      return super.rename(from, to);
    }
    try {
      Files.createLink(pathToFile(to).toPath(), pathToFile(from).toPath());
    } catch (FileAlreadyExistsException e) {
      return false;
    }
    // The new name is in place, so a failure here must not be taken for a failed commit.
    boolean unused = pathToFile(from).delete();
    return true;
  }

  @Override
  protected OutputStream createOutputStreamWithMode(
      Path path, boolean append, FsPermission permission) throws IOException {
    return new FileOutputStream(pathToFile(path), append) {
      @Override
      public void close() throws IOException {
        try {
          if (getFD().valid()) {
            getFD().sync();
          }
        } finally {
          super.close();
        }
      }
    };
  }
}
