package io.tideline.source.reader;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The tables that may have something to release, served in turn. Thread-safe. */
final class ReadyTables {
  private final Set<TableStream> ready = new LinkedHashSet<>();
  private CompletableFuture<Void> available = new CompletableFuture<>();

  synchronized void add(TableStream table) {
    ready.add(table);
    signal();
  }

  /** Makes Flink poll the reader. */
  synchronized void signal() {
    available.complete(null);
  }

  synchronized @Nullable TableStream next() {
    if (ready.isEmpty()) {
      return null;
    }
    TableStream first = ready.iterator().next();
    ready.remove(first);
    return first;
  }

  /** Call before looking for work, so that no signal is lost in between. */
  synchronized void resetSignal() {
    if (available.isDone()) {
      available = new CompletableFuture<>();
    }
  }

  synchronized CompletableFuture<Void> available() {
    return available;
  }
}
