package io.tideline.storage.store;

import io.tideline.core.settings.CredentialException;
import io.tideline.core.settings.Redaction;
import io.tideline.storage.config.Location;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.util.function.FunctionWithException;
import org.jspecify.annotations.Nullable;

/** An object store, through Flink's file system for it. */
final class FlinkStore implements Store {
  private final Location location;
  private final Map<String, String> secrets = new HashMap<>();

  FlinkStore(Location location) throws IOException {
    this.location = location;
    FileSystems.registered(location.scheme());
    try {
      location.secrets().forEach((key, secret) -> secrets.put(key, secret.reveal()));
    } catch (CredentialException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  @Override
  public void put(String path, byte[] content) throws IOException {
    if (location.scheme().equals("wasbs")) {
      // Azure's file system shows an empty blob while one is written.
      String draft = Drafts.next();
      upload(draft, null, content, content.length);
      delete(path);
      move(draft, path);
    } else {
      upload(path, null, content, content.length);
    }
  }

  @Override
  public void upload(String path, java.nio.file.@Nullable Path head, byte[] tail, int tailLength)
      throws IOException {
    call(
        files -> {
          OutputStream out = files.create(resolve(path), FileSystem.WriteMode.OVERWRITE);
          if (head != null) {
            Files.copy(head, out);
          }
          out.write(tail, 0, tailLength);
          // Closing creates the object, so a stream that has failed is left open.
          out.close();
          return true;
        });
  }

  @Override
  public void move(String from, String to) throws IOException {
    call(
        files -> {
          Path target = resolve(to);
          if (!location.scheme().equals("s3")) {
            // S3's file systems need no parent, and one of them would leave an empty object for it.
            files.mkdirs(target.getParent());
          }
          if (!files.rename(resolve(from), target)) {
            throw new IOException(from + " could not be renamed to " + to);
          }
          return true;
        });
  }

  @Override
  public long size(String path) throws IOException {
    return callOr(ABSENT, files -> files.getFileStatus(resolve(path)).getLen());
  }

  @Override
  public @Nullable InputStream open(String path) throws IOException {
    // One of S3's file systems opens a file that is not there, and fails only when it is read.
    return size(path) == ABSENT ? null : call(files -> files.open(resolve(path)));
  }

  @Override
  public byte @Nullable [] read(String path) throws IOException {
    return size(path) == ABSENT
        ? null
        : call(
            files -> {
              try (InputStream in = files.open(resolve(path))) {
                return in.readAllBytes();
              }
            });
  }

  @Override
  public List<String> list(String directory) throws IOException {
    return callOr(
        List.of(),
        files ->
            Stream.of(files.listStatus(resolve(directory)))
                .map(file -> file.getPath().getName())
                .toList());
  }

  @Override
  public void delete(String path) throws IOException {
    call(files -> files.delete(resolve(path), false));
  }

  private Path resolve(String path) {
    return new Path(location.scheme(), location.authority(), "/" + location.path() + "/" + path);
  }

  private <T> T callOr(T ifAbsent, FunctionWithException<FileSystem, T, IOException> request)
      throws IOException {
    return call(
        files -> {
          try {
            return request.apply(files);
          } catch (FileNotFoundException e) {
            return ifAbsent;
          }
        });
  }

  /**
   * Keeps only the text of a failure: the plugin's exceptions may quote a key, and are often
   * unchecked.
   */
  private <T> T call(FunctionWithException<FileSystem, T, IOException> request) throws IOException {
    try {
      return request.apply(FileSystems.of(location, secrets));
    } catch (IOException | RuntimeException e) {
      String text = "";
      for (Throwable cause = e; cause != null && text.length() < 1000; cause = cause.getCause()) {
        String more =
            Objects.requireNonNullElse(cause.getMessage(), cause.getClass().getSimpleName());
        text = text.contains(more) ? text : text.isEmpty() ? more : text + ": " + more;
      }
      for (String secret : secrets.values()) {
        text = text.replace(secret, Redaction.MASK);
      }
      throw new IOException(text);
    }
  }
}
