package io.tideline.iceberg.publish;

import io.tideline.state.format.Fields;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.MathUtils;
import org.apache.iceberg.util.BucketUtil;

/**
 * Finds the keys that come more than once in a sequence of any length. Those beyond its memory are
 * dealt to files by their hash, and each file is then searched in the same way.
 */
final class RepeatedKeys implements Closeable {
  /** What a key costs on the heap beside its own bytes. */
  static final int KEY_OVERHEAD = 128;

  private static final int FILES = 64;

  interface Repeat {
    /** Two places of one key, with none between them. */
    void accept(int earlier, int later);
  }

  private final long memory;
  private final Path scratch;
  private final Repeat onRepeat;
  private final int seed = ThreadLocalRandom.current().nextInt();
  private final List<Path> paths = new ArrayList<>();
  private final List<DataOutputStream> files = new ArrayList<>();
  private final int[] counts = new int[FILES];
  private Map<ByteBuffer, Integer> latest = new HashMap<>();
  private long held;

  RepeatedKeys(long memory, Path scratch, Repeat onRepeat) {
    this.memory = memory;
    this.scratch = scratch;
    this.onRepeat = onRepeat;
  }

  /** The places of one key must ascend. */
  void add(byte[] key, int place) throws IOException {
    if (!files.isEmpty()) {
      write(key, place);
      return;
    }
    Integer earlier = latest.put(ByteBuffer.wrap(key), place);
    if (earlier != null) {
      onRepeat.accept(earlier, place);
      return;
    }
    held += key.length + KEY_OVERHEAD;
    if (held > memory && latest.size() > FILES) {
      spill();
    }
  }

  /** Reports the repeats that lie in files. */
  void finish() throws Exception {
    IOUtils.closeAll(files);
    for (int file = 0; file < paths.size(); file++) {
      try (DataInputStream in =
              new DataInputStream(new BufferedInputStream(Files.newInputStream(paths.get(file))));
          RepeatedKeys some = new RepeatedKeys(memory, scratch, onRepeat)) {
        for (int left = counts[file]; left > 0; left--) {
          some.add(Fields.readBytes(in), in.readInt());
        }
        some.finish();
      }
    }
  }

  @Override
  public void close() throws IOException {
    IOUtils.closeAllQuietly(files);
    for (Path path : paths) {
      Files.delete(path);
    }
  }

  @SuppressWarnings("ByteBufferBackingArray") // Each key wraps a whole array.
  private void spill() throws IOException {
    for (int file = 0; file < FILES; file++) {
      paths.add(Files.createTempFile(scratch, "tideline-keys-", null));
      files.add(
          new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(paths.get(file)))));
    }
    for (Map.Entry<ByteBuffer, Integer> entry : latest.entrySet()) {
      write(entry.getKey().array(), entry.getValue());
    }
    latest = Map.of();
  }

  private void write(byte[] key, int place) throws IOException {
    int file = MathUtils.murmurHash(BucketUtil.hash(ByteBuffer.wrap(key)) ^ seed) % FILES;
    Fields.writeBytes(key, files.get(file));
    files.get(file).writeInt(place);
    counts[file]++;
  }
}
