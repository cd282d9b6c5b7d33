package io.tideline.state.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class CleanerTest {
  private static final Duration PERIOD = Duration.ofMillis(1);

  private final List<String> deleted = new CopyOnWriteArrayList<>();
  private final List<String> compacted = new CopyOnWriteArrayList<>();
  private final Semaphore gate = new Semaphore(0);

  @Test
  void mergesRangesThatTouchOrOverlap() {
    List<Span> spans =
        List.of(
            span(7, 9), span(1, 3), span(3, 4), span(5, 6), span(8, 200), span(10, 11), span(1, 2));
    assertThat(Span.merged(spans)).map(CleanerTest::text).containsExactly("1-4", "5-6", "7-200");
  }

  @Test
  void deletionGoesOnWhileCompactionIsBlocked() {
    try (Cleaner cleaner =
        new Cleaner(
            PERIOD,
            span -> deleted.add(text(span)),
            span -> gate.acquireUninterruptibly(),
            () -> true)) {
      try {
        cleaner.discard(span(1, 2));
        await().until(gate::hasQueuedThreads);
        cleaner.discard(span(3, 4));
        await().until(() -> deleted.equals(List.of("1-2", "3-4")));
      } finally {
        gate.release(10);
      }
    }
  }

  @Test
  void compactionGoesOnWhileDeletionIsBlockedAndItsBacklogIsMerged() {
    try (Cleaner cleaner =
        new Cleaner(
            PERIOD,
            span -> gate.acquireUninterruptibly(),
            span -> compacted.add(text(span)),
            () -> true)) {
      try {
        cleaner.discard(span(1, 2));
        await().until(gate::hasQueuedThreads);
        List.of(span(3, 4), span(4, 5), span(7, 8)).forEach(cleaner::discard);
        gate.release(2);
        await().until(() -> compacted.equals(List.of("1-2", "3-5")) && gate.hasQueuedThreads());
      } finally {
        gate.release(10);
      }
      await().until(() -> cleaner.applied() == 3);
      assertThat(cleaner.fetched()).isEqualTo(4);
    }
  }

  @Test
  void aCompactionThatIsNotWorthItIsOnlyPutOff() {
    List<String> compacted = new CopyOnWriteArrayList<>();
    AtomicInteger asked = new AtomicInteger();
    try (Cleaner cleaner =
        new Cleaner(
            PERIOD,
            span -> {},
            span -> compacted.add(asked + ": " + text(span)),
            () -> asked.incrementAndGet() > 2)) {
      cleaner.discard(span(1, 2));
      await().until(() -> compacted.equals(List.of("3: " + text(span(1, 2)))));
    }
  }

  @Test
  void aFailureReachesTheNextCaller() {
    RuntimeException full = new IllegalStateException("disk full");
    try (Cleaner cleaner =
        new Cleaner(
            PERIOD,
            span -> {},
            span -> {
              throw full;
            },
            () -> true)) {
      cleaner.discard(span(1, 2));
      await().until(() -> full.equals(catchThrowable(cleaner::requireHealthy)));
    }
  }

  private static Span span(int start, int end) {
    return new Span(new byte[] {(byte) start}, new byte[] {(byte) end});
  }

  private static String text(Span span) {
    return (span.start()[0] & 0xff) + "-" + (span.end()[0] & 0xff);
  }
}
