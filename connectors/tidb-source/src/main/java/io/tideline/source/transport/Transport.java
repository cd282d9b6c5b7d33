package io.tideline.source.transport;

import io.tideline.source.split.FeedSplit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.jspecify.annotations.Nullable;

/**
 * Carries {@link Messages} between the enumerator and its readers, and keeps them away from tasks
 * that are ending. Flink takes an event that reaches such a task as lost, and fails the task for
 * it. Two handshakes prevent that:
 *
 * <ul>
 *   <li>Any checkpoint may be the savepoint of a stop, which a lost event would fail. So after each
 *       checkpoint the enumerator's messages wait until a reader sends {@link StillReading}.
 *   <li>An event that reaches a failing task would replace the real cause in Flink's history. So a
 *       reader first sends {@link Failing}, and throws only when that comes back. The enumerator
 *       sends it nothing more until it has restarted.
 * </ul>
 */
public final class Transport {
  private Transport() {}

  /** From a reader that is about to fail, and back as the last event to it. */
  public record Failing() implements SourceEvent {}

  /** From a reader: Flink has polled it after this checkpoint, which therefore is no stop. */
  public record StillReading(long checkpointId) implements SourceEvent {}

  /** From a reader that starts, after its last {@link Messages.Restored}. */
  public record HandedOver() implements SourceEvent {}

  /** The enumerator's end. Runs on Flink's coordinator thread. */
  public static final class ToReaders {
    private record Held(int subtask, SourceEvent message) {}

    private static final long NO_CHECKPOINT = -1;

    private final SplitEnumeratorContext<?> context;
    private final List<Held> held = new ArrayList<>();
    private final Set<Integer> failing = new HashSet<>();
    private final Set<Integer> handingOver = new HashSet<>();
    private long heldAtCheckpoint = NO_CHECKPOINT;

    public ToReaders(SplitEnumeratorContext<?> context) {
      this.context = context;
    }

    public int readerCount() {
      return context.currentParallelism();
    }

    /**
     * False from a reader's failure until all have registered again, and handed their splits over.
     */
    public boolean allRegistered() {
      return context.registeredReaders().size() == readerCount() && handingOver.isEmpty();
    }

    public void send(int subtask, SourceEvent message) {
      if (heldAtCheckpoint == NO_CHECKPOINT) {
        deliver(subtask, message);
      } else {
        held.add(new Held(subtask, message));
      }
    }

    /** Call with every event from a reader. Those that are no handshake are ignored. */
    public void onEvent(int subtask, SourceEvent event) {
      if (event instanceof StillReading alive) {
        release(alive.checkpointId());
      } else if (event instanceof Failing) {
        deliver(subtask, event);
        failing.add(subtask);
      } else if (event instanceof HandedOver) {
        handingOver.remove(subtask);
      }
    }

    /**
     * Holds later messages back. Those held since an earlier checkpoint are sent now, ahead of this
     * one: the job has outlived that checkpoint, so it was no stop.
     *
     * @throws IllegalStateException to refuse the checkpoint, while a reader is about to fail or
     *     its restored splits are on their way
     */
    public void onCheckpoint(long checkpointId) {
      if (!failing.isEmpty()) {
        // That reader's splits lack the shares dealt to it since. A restore would take their rows
        // as sent, and lose them.
        throw new IllegalStateException(
            "A reader is about to fail, so this checkpoint is refused.");
      }
      if (!handingOver.isEmpty()) {
        // Neither the reader nor the enumerator would store those splits.
        throw new IllegalStateException(
            "A reader is still starting, so this checkpoint is refused.");
      }
      release(heldAtCheckpoint);
      heldAtCheckpoint = checkpointId;
    }

    /** Drops the held messages: readers restart together, and are then sent everything again. */
    public void onRegistration(int subtask) {
      failing.remove(subtask);
      handingOver.add(subtask);
      stopHolding();
    }

    private void release(long checkpointId) {
      if (checkpointId >= heldAtCheckpoint) {
        if (allRegistered()) {
          held.forEach(next -> deliver(next.subtask, next.message));
        }
        stopHolding();
      }
    }

    private void stopHolding() {
      held.clear();
      heldAtCheckpoint = NO_CHECKPOINT;
    }

    private void deliver(int subtask, SourceEvent event) {
      if (!failing.contains(subtask)) {
        context.sendEventToSourceReader(subtask, event);
      }
    }
  }

  /** A reader's end. Runs on the task thread. */
  public static final class ToEnumerator {
    private final SourceReaderContext context;
    private @Nullable StillReading unsent;
    private boolean askedToFail;
    private boolean mayFail;

    public ToEnumerator(SourceReaderContext context) {
      this.context = context;
    }

    public void send(SourceEvent message) {
      context.sendSourceEventToCoordinator(message);
    }

    /** One split to an event, since together they can exceed one RPC frame. */
    public void handOver(List<FeedSplit> restored) {
      restored.forEach(split -> send(new Messages.Restored(split)));
      send(new HandedOver());
    }

    /** Call with every event from the enumerator. Those that are no handshake are ignored. */
    public void onEvent(SourceEvent event) {
      if (event instanceof Failing) {
        mayFail = true;
      }
    }

    /** The reader must then have Flink poll it, or the enumerator's messages stay held. */
    public void onCheckpoint(long checkpointId) {
      unsent = new StillReading(checkpointId);
    }

    /** Call in each poll of a reader that has not failed. */
    public void onPoll() {
      if (unsent != null) {
        send(unsent);
        unsent = null;
      }
    }

    /** Announces the reader's failure, once, and returns whether it may throw by now. */
    public boolean askToFail() {
      if (!mayFail && !askedToFail) {
        askedToFail = true;
        send(new Failing());
      }
      return mayFail;
    }
  }
}
