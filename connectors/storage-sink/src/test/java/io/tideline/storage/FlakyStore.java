package io.tideline.storage;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.storage.store.Store;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/**
 * An object store in memory. It moves by copy and delete, and can fail before or after any effect.
 */
final class FlakyStore implements Store {
  final NavigableMap<String, byte[]> files = new ConcurrentSkipListMap<>();

  /** Every data file that was ever visible, as it first appeared. */
  final NavigableMap<String, byte[]> published = new ConcurrentSkipListMap<>();

  private int untilFailure = -1;

  /** The store goes away at this point from now, and stays away. Negative to bring it back. */
  synchronized void failAfter(int points) {
    untilFailure = points;
  }

  @Override
  public synchronized void put(String path, byte[] content) throws IOException {
    point();
    files.put(path, content);
    point();
  }

  @Override
  public void upload(String path, @Nullable Path head, byte[] tail, int tailLength)
      throws IOException {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    if (head != null) {
      Files.copy(head, all);
    }
    all.write(tail, 0, tailLength);
    put(path, all.toByteArray());
  }

  @Override
  public synchronized void move(String from, String to) throws IOException {
    point();
    byte[] content = files.get(from);
    if (content == null) {
      throw new IOException("no " + from);
    }
    assertThat(published.put(to, content)).as("an earlier " + to).isNull();
    files.put(to, content);
    delete(from);
  }

  @Override
  public synchronized long size(String path) throws IOException {
    point();
    byte[] content = files.get(path);
    return content == null ? ABSENT : content.length;
  }

  @Override
  public synchronized @Nullable InputStream open(String path) throws IOException {
    point();
    byte[] content = files.get(path);
    return content == null ? null : new ByteArrayInputStream(content);
  }

  @Override
  public synchronized List<String> list(String directory) throws IOException {
    point();
    return files.keySet().stream()
        .filter(path -> path.startsWith(directory + "/"))
        .map(path -> path.substring(directory.length() + 1).replaceFirst("/.*", ""))
        .distinct()
        .toList();
  }

  @Override
  public synchronized void delete(String path) throws IOException {
    point();
    files.remove(path);
    point();
  }

  private void point() throws IOException {
    if (untilFailure == 0) {
      throw new IOException("the store is away");
    }
    untilFailure -= untilFailure > 0 ? 1 : 0;
  }
}
