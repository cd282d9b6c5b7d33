package io.tideline.iceberg.backlog;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a backlog's entries in order on another thread, a page at a time. */
public final class Cursor {
  /** Gives what {@link Backlog#page} does. */
  public interface Pages {
    List<byte[]> page(long from, long to) throws Exception;
  }

  private final Pages pages;
  private final long end;
  private final Deque<byte[]> page = new ArrayDeque<>();
  private long number;
  private long passedBytes;
  private @Nullable Entry entry;

  public Cursor(Pages pages, long from, long end) {
    this.pages = pages;
    this.end = end;
    number = from;
  }

  /** Null at the end. */
  public @Nullable Entry entry() throws Exception {
    if (entry == null && number < end) {
      if (page.isEmpty()) {
        page.addAll(pages.page(number, end));
      }
      entry = Entry.FORMAT.unpack(page.getFirst());
    }
    return entry;
  }

  /** Moves past the entry that {@link #entry} has given. */
  public void pass() {
    passedBytes += page.removeFirst().length;
    number++;
    entry = null;
  }

  public long number() {
    return number;
  }

  /** The stored size of the entries that this cursor has moved past. */
  public long passedBytes() {
    return passedBytes;
  }

  /** One that begins here, and moves on its own. */
  public Cursor fork() {
    Cursor fork = new Cursor(pages, number, end);
    fork.page.addAll(page);
    fork.entry = entry;
    return fork;
  }
}
