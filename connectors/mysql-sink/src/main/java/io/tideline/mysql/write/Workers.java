package io.tideline.mysql.write;

import io.tideline.core.Failures;
import io.tideline.mysql.config.MysqlSettings;
import io.tideline.mysql.jdbc.Errors;
import io.tideline.mysql.jdbc.Link;
import io.tideline.mysql.progress.Claim;
import io.tideline.mysql.progress.Slot;
import io.tideline.tikv.Threads;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Threads that each borrow a connection for a task. The first failure of any is kept. */
final class Workers implements AutoCloseable {
  /** What a thread does with a connection. */
  interface Task<T> {
    T run(Slot slot) throws SQLException, InterruptedException;
  }

  private final MysqlSettings.Access access;
  private final ExecutorService threads;
  private final List<Slot> slots = new ArrayList<>();

  /** The one used last is used next, so that a quiet feed keeps few connections. */
  private final BlockingDeque<Slot> free = new LinkedBlockingDeque<>();

  private final AtomicReference<@Nullable RuntimeException> failure = new AtomicReference<>();

  Workers(String name, int count, Claim claim, MysqlSettings.Access access, Duration readTimeout) {
    this.access = access;
    threads = Executors.newFixedThreadPool(count, Threads.named(name));
    for (int i = 0; i < count; i++) {
      slots.add(claim.addSlot(new Link(access, readTimeout)));
    }
    free.addAll(slots);
  }

  /** The result never comes if the task fails; {@link #check} then throws. */
  <T> CompletableFuture<T> submit(Task<T> task) {
    CompletableFuture<T> result = new CompletableFuture<>();
    threads.execute(
        () -> {
          // After a failure a slot may be in doubt about its last commit, and must take no other
          // work.
          if (failure.get() != null) {
            return;
          }
          Slot slot = free.removeFirst();
          try {
            T value = task.run(slot);
            free.addFirst(slot);
            result.complete(value);
          } catch (SQLException e) {
            failure.compareAndSet(null, Errors.explained(access, e).forFlink());
          } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
          } catch (Throwable e) {
            failure.compareAndSet(null, Failures.forFlink(e));
          }
        });
    return result;
  }

  void check() {
    RuntimeException first = failure.get();
    if (first != null) {
      throw first;
    }
  }

  @Override
  public void close() {
    threads.shutdownNow();
    slots.forEach(slot -> slot.link().close());
    Threads.stop(threads);
  }
}
