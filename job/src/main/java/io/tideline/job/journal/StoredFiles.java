package io.tideline.job.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.apache.flink.core.fs.FSDataOutputStream;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;

/** Small files on any of Flink's file systems. They are never changed, and appear whole. */
public final class StoredFiles {
  private StoredFiles() {}

  /** Fails if the file exists. */
  public static void create(Path path, String text) throws IOException {
    FileSystem files = path.getFileSystem();
    // Object stores rename by copying, but show an object only once it is complete.
    Path draft = new Path(path.getParent(), ".draft-" + UUID.randomUUID());
    try (FSDataOutputStream out = files.create(draft, FileSystem.WriteMode.NO_OVERWRITE)) {
      out.write(text.getBytes(UTF_8));
      out.sync();
    }
    if (files.exists(path) || !files.rename(draft, path)) {
      files.delete(draft, false);
      throw new IOException(path + " was written by someone else at the same time");
    }
  }

  public static String read(Path path) throws IOException {
    try (InputStream in = path.getFileSystem().open(path)) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      // Presto's S3 file system reports an absent file like any other failure.
      if (e instanceof FileNotFoundException || path.getFileSystem().exists(path)) {
        throw e;
      }
      throw new FileNotFoundException(path.toString());
    }
  }

  /** Empty if there is no such directory. */
  public static List<Path> list(Path directory) throws IOException {
    FileSystem files = directory.getFileSystem();
    try {
      FileStatus[] children = files.listStatus(directory);
      if (children == null && files.exists(directory)) {
        throw new IOException(directory + " cannot be listed");
      }
      return children == null
          ? List.of()
          : Arrays.stream(children).map(FileStatus::getPath).toList();
    } catch (FileNotFoundException e) {
      return List.of();
    }
  }

  public static void delete(Path path) throws IOException {
    path.getFileSystem().delete(path, true);
  }
}
