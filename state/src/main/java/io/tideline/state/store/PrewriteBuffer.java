package io.tideline.state.store;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Bytes by key, in no order, under the store's budgets: writes that await their commit.
 * Thread-safe.
 */
public final class PrewriteBuffer extends EventStore.Tenant {
  /** Roughly what the objects around the bytes take on the heap. */
  private static final int OVERHEAD_BYTES = 128;

  private final EventStore store;
  private Map<ByteBuffer, byte[]> entries = new HashMap<>();
  private long id;
  private long bytesOnDisk;

  PrewriteBuffer(EventStore store) {
    this.store = store;
    id = store.newId();
  }

  /** The key must not be empty, nor on the shelf already. */
  public void put(byte[] key, byte[] value) {
    synchronized (store) {
      entries.put(ByteBuffer.wrap(key), value);
      store.charge(this, OVERHEAD_BYTES + size(key, value));
      store.keepBudgets();
    }
  }

  public byte @Nullable [] remove(byte[] key) {
    synchronized (store) {
      byte[] value = entries.remove(ByteBuffer.wrap(key));
      if (value != null) {
        store.charge(this, -(OVERHEAD_BYTES + size(key, value)));
      } else if (bytesOnDisk > 0) {
        value = store.file().remove(id, key);
        if (value != null) {
          releaseDisk(size(key, value));
        }
      }
      return value;
    }
  }

  public void clear() {
    synchronized (store) {
      entries = new HashMap<>();
      store.charge(this, -heapBytes);
      if (bytesOnDisk > 0) {
        releaseDisk(bytesOnDisk);
      }
    }
  }

  @Override
  @SuppressWarnings("ByteBufferBackingArray") // Each key wraps a whole array.
  void spillTo(SpillFile file) {
    entries.forEach((key, value) -> file.put(id, key.array(), value));
    long bytes = heapBytes - (long) OVERHEAD_BYTES * entries.size();
    bytesOnDisk += bytes;
    store.disk.onShelved(bytes);
    entries = new HashMap<>();
  }

  private void releaseDisk(long bytes) {
    bytesOnDisk -= bytes;
    store.disk.onShelved(-bytes);
    if (bytesOnDisk == 0) {
      store.file().discardAll(id);
      id = store.newId();
    }
  }

  private static long size(byte[] key, byte[] value) {
    return (long) key.length + value.length;
  }
}
