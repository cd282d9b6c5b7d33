package io.tideline.iceberg.backlog;

import io.tideline.core.destination.Confirmation;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;

/** The entries of one table name that are not published yet. Belongs to the task thread. */
public final class Backlog {
  private static final int PAGE_BYTES = 1 << 20;
  private static final int PAGE_ENTRIES = 1024;

  /**
   * The keyed state of all names. Savepoints know it by these names.
   *
   * @param select makes a name the current key
   * @param staged the data files of a load, in Iceberg's JSON
   * @param parts the {@link Part}s of a table that is cut
   */
  public record Store(
      Consumer<String> select,
      ValueState<byte[]> extent,
      MapState<Long, byte[]> entries,
      ListState<String> staged,
      ListState<byte[]> parts) {
    public static final String EXTENT = "extent";

    public static Store of(KeyedStateStore state, Consumer<String> select) {
      return new Store(
          select,
          state.getState(new ValueStateDescriptor<>(EXTENT, BytePrimitiveArraySerializer.INSTANCE)),
          state.getMapState(
              new MapStateDescriptor<>(
                  "backlog", LongSerializer.INSTANCE, BytePrimitiveArraySerializer.INSTANCE)),
          state.getListState(new ListStateDescriptor<>("staged-files", StringSerializer.INSTANCE)),
          state.getListState(
              new ListStateDescriptor<>("parts", BytePrimitiveArraySerializer.INSTANCE)));
    }
  }

  private final String name;
  private final Store store;
  private Head head = Head.NONE;
  private long first;
  private long end;
  private long bytes;
  private long completeThrough;
  private long firstFloor;
  private boolean unsaved;

  /** Restores what the store has under the name. */
  public Backlog(String name, Store store) throws Exception {
    this.name = name;
    this.store = store;
    byte[] stored = selected().extent.value();
    if (stored != null) {
      Extent extent = Extent.FORMAT.unpack(stored);
      head = extent.head();
      first = extent.first();
      end = extent.end();
      bytes = extent.bytes();
      completeThrough = extent.completeThrough();
      readFirstFloor();
    }
  }

  public Extent extent() {
    return new Extent(head, first, end, bytes, completeThrough);
  }

  public Head head() {
    return head;
  }

  public long bytes() {
    return bytes;
  }

  public long completeThrough() {
    return completeThrough;
  }

  public boolean isEmpty() {
    return first == end;
  }

  /** Whether there is nothing to keep in state. */
  public boolean isVoid() {
    return isEmpty() && head.table() == null;
  }

  /** The commit ts up to which all that has come is published. */
  public long publishedThrough() {
    Head.Load load = head.load();
    if (load != null) {
      return load.floor();
    }
    return isEmpty() ? Confirmation.EVERYTHING : firstFloor;
  }

  public void add(Entry entry) throws Exception {
    byte[] stored = Entry.FORMAT.pack(entry);
    if (isEmpty()) {
      firstFloor = entry.floor();
    }
    selected().entries.put(end++, stored);
    bytes += stored.length;
    unsaved = true;
    if (entry instanceof Entry.Change change) {
      // A name that comes back to the feed may begin below where it left.
      completeThrough = change.ts();
    }
  }

  public void complete(long ts) {
    if (ts > completeThrough) {
      completeThrough = ts;
      unsaved = true;
    }
  }

  /** The stored form of the entry {@code from}, and of some after it that lie below {@code to}. */
  public List<byte[]> page(long from, long to) throws Exception {
    MapState<Long, byte[]> entries = selected().entries;
    List<byte[]> page = new ArrayList<>();
    long size = 0;
    for (long next = from; next < to && size < PAGE_BYTES && page.size() < PAGE_ENTRIES; next++) {
      byte[] stored = entries.get(next);
      page.add(stored);
      size += stored.length;
    }
    return page;
  }

  /**
   * Forgets the entries below {@code to}. The files that hold their rows are noted in the same
   * step, so a checkpoint has each row of a load once.
   *
   * @param freed the stored size of those entries
   */
  public void advance(Head next, long to, long freed, List<String> stagedFiles) throws Exception {
    Store state = selected();
    for (; first < to; first++) {
      state.entries.remove(first);
    }
    if (next.load() != null) {
      state.staged.addAll(stagedFiles);
    } else if (head.load() != null) {
      state.staged.clear();
    }
    head = next;
    bytes -= freed;
    unsaved = true;
    readFirstFloor();
  }

  public List<String> stagedFiles() throws Exception {
    List<String> files = new ArrayList<>();
    selected().staged.get().forEach(files::add);
    return files;
  }

  /** Call before each checkpoint. */
  public void save() throws IOException {
    if (!unsaved) {
      return;
    }
    unsaved = false;
    if (isVoid()) {
      selected().extent.clear();
    } else {
      selected().extent.update(Extent.FORMAT.pack(extent()));
    }
  }

  /** An entry of rows stays until the last of them is published. */
  private void readFirstFloor() throws Exception {
    if (!isEmpty()) {
      Entry entry = Entry.FORMAT.unpack(selected().entries.get(first));
      firstFloor =
          entry instanceof Entry.Rows ? Math.max(entry.floor(), head.published()) : entry.floor();
    }
  }

  private Store selected() {
    store.select.accept(name);
    return store;
  }
}
