package io.tideline.source.reader;

import io.tideline.state.store.PrewriteBuffer;
import io.tideline.tikv.feed.Scratch;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one region's prewrites that await their commit in the event store, and so within its
 * budgets.
 */
record ShelfScratch(PrewriteBuffer shelf) implements Scratch {
  @Override
  public void put(byte[] key, byte[] value) {
    shelf.put(key, value);
  }

  @Override
  public byte @Nullable [] remove(byte[] key) {
    return shelf.remove(key);
  }

  @Override
  public boolean isDropped() {
    return shelf.isDropped();
  }

  @Override
  public void clear() {
    shelf.clear();
  }
}
