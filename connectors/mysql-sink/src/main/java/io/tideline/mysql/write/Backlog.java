package io.tideline.mysql.write;

import io.tideline.core.delivery.ChangeBatch;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.jspecify.annotations.Nullable;

/**
 * The batches of one name that cannot be written yet, in keyed state, so that they hold up neither
 * the other names nor a checkpoint. Only the first is ever on the heap, and only until {@link
 * #settle}. Runs on the task thread.
 */
final class Backlog {
  static final MapStateDescriptor<Long, byte[]> STATE =
      new MapStateDescriptor<>(
          "backlog", LongSerializer.INSTANCE, BytePrimitiveArraySerializer.INSTANCE);

  /** Gives the state under the name's key. */
  private final Supplier<MapState<Long, byte[]>> state;

  private long first;
  private long end;
  private @Nullable ChangeBatch head;
  private boolean headChanged;
  private boolean headStored;

  Backlog(Supplier<MapState<Long, byte[]>> state) {
    this.state = state;
  }

  /** Finds what a checkpoint has left, and shows each batch in order. */
  void restore(Consumer<ChangeBatch> visitor) throws Exception {
    first = Long.MAX_VALUE;
    for (long number : state.get().keys()) {
      first = Math.min(first, number);
      end = Math.max(end, number + 1);
    }
    first = Math.min(first, end);
    for (long number = first; number < end; number++) {
      visitor.accept(read(number));
    }
  }

  long size() {
    return end - first;
  }

  void add(ChangeBatch batch) throws Exception {
    if (size() == 0) {
      head = batch;
      headChanged = true;
      headStored = false;
    } else {
      state.get().put(end, StoredBatch.FORMAT.pack(batch));
    }
    end++;
  }

  /** Null if it is empty. */
  @Nullable ChangeBatch peek() throws Exception {
    if (head == null && size() > 0) {
      head = read(first);
      headStored = true;
    }
    return head;
  }

  /** Call after {@link #peek}. */
  void replaceFirst(ChangeBatch rest) {
    head = rest;
    headChanged = true;
  }

  /** Call after {@link #peek}. */
  void removeFirst() throws Exception {
    if (headStored) {
      state.get().remove(first);
    }
    first++;
    head = null;
    headChanged = false;
  }

  /** Brings the state up to date. */
  void settle() throws Exception {
    if (head != null && headChanged) {
      state.get().put(first, StoredBatch.FORMAT.pack(head));
    }
    head = null;
    headChanged = false;
  }

  private ChangeBatch read(long number) throws Exception {
    return StoredBatch.FORMAT.unpack(state.get().get(number));
  }
}
