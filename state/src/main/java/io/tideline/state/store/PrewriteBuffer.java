package io.tideline.state.store;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Bytes by key, in no order, under the store's budgets: writes that await their commit. When the
 * disk is full it may drop them all. Thread-safe.
 */
public final class PrewriteBuffer extends EventStore.Tenant {
  /** Roughly what the objects around the bytes take on the heap. */
  private static final int OVERHEAD_BYTES = 128;

  /** A spill holds the lock for this many bytes at a time, which is all that a caller waits for. */
  private static final long SPILL_STEP_BYTES = 64 << 10;

  private final EventStore store;

  /** Not this object's monitor: the store hashes its tenants, which is slow for a locked object. */
  private final Object lock = new Object();

  private Map<ByteBuffer, byte[]> entries = new HashMap<>();
  private long id;
  private long bytesOnHeap;
  private long bytesOnDisk;
  private volatile boolean dropped;

  PrewriteBuffer(EventStore store) {
    this.store = store;
    id = store.newId();
  }

  /** The key must not be empty, nor on the shelf already. */
  public void put(byte[] key, byte[] value) {
    synchronized (lock) {
      if (dropped) {
        return;
      }
      entries.put(ByteBuffer.wrap(key), value);
      charge(OVERHEAD_BYTES + size(key, value));
    }
    store.awaitRoom();
  }

  public byte @Nullable [] remove(byte[] key) {
    synchronized (lock) {
      byte[] value = entries.remove(ByteBuffer.wrap(key));
      if (value != null) {
        charge(-(OVERHEAD_BYTES + size(key, value)));
      } else if (bytesOnDisk > 0) {
        value = store.file().remove(id, key);
        if (value != null) {
          releaseDisk(size(key, value));
        }
      }
      return value;
    }
  }

  /** Whether it has lost its contents. It then takes no more until it is cleared. */
  public boolean isDropped() {
    return dropped;
  }

  public void clear() {
    synchronized (lock) {
      dropped = false;
      empty();
    }
  }

  @Override
  boolean shed() {
    synchronized (lock) {
      if (bytesOnHeap + bytesOnDisk == 0) {
        return false;
      }
      dropped = true;
      empty();
      return true;
    }
  }

  private void empty() {
    entries = new HashMap<>();
    charge(-bytesOnHeap);
    if (bytesOnDisk > 0) {
      releaseDisk(bytesOnDisk);
    }
  }

  @Override
  boolean spillTo(SpillFile file) {
    Deque<ByteBuffer> keys;
    synchronized (lock) {
      keys = new ArrayDeque<>(entries.keySet());
    }
    boolean room = true;
    while (room && !keys.isEmpty()) {
      room = spillSome(keys, file);
    }
    synchronized (lock) {
      // The map would keep the room that the spilled entries took.
      entries = new HashMap<>(entries);
    }
    return room;
  }

  @SuppressWarnings("ByteBufferBackingArray") // Each key wraps a whole array.
  private boolean spillSome(Deque<ByteBuffer> keys, SpillFile file) {
    synchronized (lock) {
      for (long moved = 0; moved < SPILL_STEP_BYTES && !keys.isEmpty(); ) {
        ByteBuffer key = keys.remove();
        byte[] value = entries.get(key);
        if (value != null) {
          if (!file.put(id, key.array(), value)) {
            return false;
          }
          entries.remove(key);
          long bytes = size(key.array(), value);
          bytesOnDisk += bytes;
          store.disk.charge(this, bytes, 0);
          charge(-(OVERHEAD_BYTES + bytes));
          moved += bytes;
        }
      }
    }
    return true;
  }

  private void charge(long bytes) {
    bytesOnHeap += bytes;
    store.charge(this, bytes);
  }

  private void releaseDisk(long bytes) {
    bytesOnDisk -= bytes;
    store.disk.charge(this, -bytes, 0);
    if (bytesOnDisk == 0) {
      store.file().discardAll(id);
      id = store.newId();
    }
  }

  private static long size(byte[] key, byte[] value) {
    return (long) key.length + value.length;
  }
}
