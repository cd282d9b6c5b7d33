package io.tideline.source.split;

import io.tideline.codec.key.RecordKeys;
import io.tideline.codec.schema.Names;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * One of the names that share a key range, each with the keys that hash to it. One reader pulls the
 * range for all of them, and each goes on to a subtask of its own. Stored state holds the name, so
 * its form and the hash must never change.
 *
 * @param range the name that the range would have as a whole
 */
public record Shard(String range, int index, int count) {
  private static final String WORD = " shard ";

  /** Null for any other name. */
  public static @Nullable Shard of(String name) {
    int at = name.indexOf(WORD, Names.tableOf(name).length());
    if (at < 0) {
      return null;
    }
    String[] numbers = name.substring(at + WORD.length()).split("[/-]", -1);
    return new Shard(
        name.substring(0, at), Integer.parseInt(numbers[0]) - 1, Integer.parseInt(numbers[1]));
  }

  public static int indexOf(byte[] rowKey, int count) {
    CRC32C hash = new CRC32C();
    hash.update(rowKey, RecordKeys.PREFIX_LENGTH, rowKey.length - RecordKeys.PREFIX_LENGTH);
    return (int) ((hash.getValue() * count) >>> Integer.SIZE);
  }

  /**
   * @param salt tells the names apart that could stand for it
   */
  public String name(int salt) {
    return range + WORD + (index + 1) + "/" + count + "-" + salt;
  }
}
