package io.tideline.iceberg.upkeep;

import io.tideline.codec.text.TextBuffer;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The keys of equality deletes, each with the highest sequence number that deletes it. Keys lie
 * packed in one array, since a map of objects would hold a fifth as many.
 */
final class KeyTable {
  private static final int HEADER = Long.BYTES + Integer.BYTES;
  private static final int FIRST_SLOTS = 64;

  /** Per key: the sequence number, the length, the bytes. */
  private ByteBuffer entries = ByteBuffer.allocate(1024);

  /** Open addressing: an entry's offset plus one, or zero. */
  private int[] slots = new int[FIRST_SLOTS];

  private int size;

  void put(TextBuffer key, long sequence) {
    int slot = slotOf(key.array(), 0, key.length());
    if (slots[slot] != 0) {
      int at = slots[slot] - 1;
      entries.putLong(at, Math.max(sequence, entries.getLong(at)));
      return;
    }
    if (entries.remaining() < HEADER + key.length()) {
      entries =
          ByteBuffer.allocate(entries.capacity() / 2 * 3 + HEADER + key.length())
              .put(entries.flip());
    }
    slots[slot] = entries.position() + 1;
    entries.putLong(sequence).putInt(key.length()).put(key.array(), 0, key.length());
    if (++size > slots.length / 2) {
      growSlots();
    }
  }

  /** Zero if the key is absent. */
  long sequenceOf(TextBuffer key) {
    int found = slots[slotOf(key.array(), 0, key.length())];
    return found == 0 ? 0 : entries.getLong(found - 1);
  }

  long bytes() {
    return entries.position() + (long) Integer.BYTES * slots.length;
  }

  private void growSlots() {
    int[] old = slots;
    slots = new int[old.length * 2];
    for (int entry : old) {
      if (entry != 0) {
        slots[slotOf(entries.array(), entry - 1 + HEADER, lengthAt(entry - 1))] = entry;
      }
    }
  }

  /** The key's slot, or the free one that it would take. */
  private int slotOf(byte[] key, int offset, int length) {
    long hash = length;
    for (int i = 0; i < length; i++) {
      hash = (hash + key[offset + i]) * 0x9e3779b97f4a7c15L;
    }
    int slot = (int) (hash >>> Long.numberOfLeadingZeros(slots.length - 1L));
    while (slots[slot] != 0) {
      int start = slots[slot] - 1 + HEADER;
      if (Arrays.equals(
          entries.array(),
          start,
          start + lengthAt(slots[slot] - 1),
          key,
          offset,
          offset + length)) {
        break;
      }
      slot = (slot + 1) & (slots.length - 1);
    }
    return slot;
  }

  private int lengthAt(int entry) {
    return entries.getInt(entry + Long.BYTES);
  }
}
