package io.tideline.state.store;

import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.zip.CRC32C;

/**
 * The blocks of large spills, of which RocksDB holds only the keys and addresses: taking the bytes
 * through it costs several times their write. A file has neighbouring blocks of one spill, and goes
 * when all their keys are deleted. One thread writes, one other deletes, and any reads.
 */
final class BlockFiles {
  /** A file's number, an offset, a length and a checksum. No block is this short. */
  private static final int ADDRESS_BYTES = 2 * Long.BYTES + 2 * Integer.BYTES;

  /** Linux takes fewer, larger pages for a write of this size, at half the cost. */
  private static final int WRITE_BYTES = 256 << 10;

  /**
   * @param living covers the keys that are not known to be deleted
   */
  private record Kept(Path path, Span living) {}

  private final Path directory;
  private final NavigableMap<byte[], Kept> byFirstKey =
      new ConcurrentSkipListMap<>(Arrays::compareUnsigned);
  private final AtomicLong bytes = new AtomicLong();
  private long files;

  BlockFiles(Path directory) {
    this.directory = directory;
  }

  static boolean isAddress(byte[] value) {
    return value.length == ADDRESS_BYTES;
  }

  static int lengthAt(byte[] address) {
    return ByteBuffer.wrap(address).getInt(2 * Long.BYTES);
  }

  long bytes() {
    return bytes.get();
  }

  /** Writes a file of blocks whose keys lie in {@code keys}, and returns their addresses. */
  List<byte[]> write(Span keys, List<byte[]> blocks) throws IOException {
    long number = files++;
    Files.createDirectories(directory);
    List<byte[]> addresses = new ArrayList<>();
    long offset = 0;
    try (OutputStream file =
        new BufferedOutputStream(new FileOutputStream(pathOf(number).toFile()), WRITE_BYTES)) {
      for (byte[] block : blocks) {
        file.write(block);
        addresses.add(
            ByteBuffer.allocate(ADDRESS_BYTES)
                .putLong(number)
                .putLong(offset)
                .putInt(block.length)
                .putInt(checksum(block))
                .array());
        offset += block.length;
      }
    }
    bytes.addAndGet(offset);
    byFirstKey.put(keys.start(), new Kept(pathOf(number), keys));
    return addresses;
  }

  byte[] read(byte[] address) throws IOException {
    ByteBuffer fields = ByteBuffer.wrap(address);
    Path path = pathOf(fields.getLong());
    try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "r")) {
      file.seek(fields.getLong());
      byte[] block = new byte[fields.getInt()];
      file.readFully(block);
      if (checksum(block) != fields.getInt()) {
        throw new IOException(path + " does not match its checksum.");
      }
      return block;
    }
  }

  /** Ends a file before this block, whose key must not have been discarded yet. */
  void truncateAt(byte[] address) throws IOException {
    ByteBuffer fields = ByteBuffer.wrap(address);
    try (FileChannel file = FileChannel.open(pathOf(fields.getLong()), StandardOpenOption.WRITE)) {
      long before = file.size();
      bytes.addAndGet(file.truncate(fields.getLong()).size() - before);
    }
  }

  /** A log's keys are deleted from its two ends, so what is left of a file is one span. */
  void onDeleted(Span keys) throws IOException {
    for (Map.Entry<byte[], Kept> entry :
        byFirstKey.subMap(Blocks.logOf(keys.start()), keys.end()).entrySet()) {
      Kept file = entry.getValue();
      Span living = file.living.trimmedBy(keys);
      if (living.isEmpty()) {
        byFirstKey.remove(entry.getKey());
        long size = Files.size(file.path);
        Files.delete(file.path);
        bytes.addAndGet(-size);
      } else {
        byFirstKey.put(entry.getKey(), new Kept(file.path, living));
      }
    }
  }

  private Path pathOf(long number) {
    return directory.resolve(number + ".rows");
  }

  private static int checksum(byte[] block) {
    CRC32C crc = new CRC32C();
    crc.update(block);
    return (int) crc.getValue();
  }
}
