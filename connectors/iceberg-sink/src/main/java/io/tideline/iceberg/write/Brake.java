package io.tideline.iceberg.write;

import io.tideline.iceberg.publish.Round;
import java.util.function.BooleanSupplier;
import org.apache.flink.api.common.operators.MailboxExecutor;

/** Slows a subtask's input down while its workers are behind. Belongs to the task thread. */
final class Brake {
  /** So many bytes may wait that could be written. */
  static final long MOST_BYTES = (Round.MOST_PARTS + 1) * Round.PART_BYTES;

  /**
   * The slowest pace of input, a megabyte a second. A full stop would hold the barriers back for as
   * long as a huge transaction takes to write, and checkpoints would time out.
   */
  private static final long MOST_NANOS_PER_BYTE = 1000;

  private final MailboxExecutor mailbox;
  private final BooleanSupplier isFull;
  private long owedNanos;

  Brake(MailboxExecutor mailbox, BooleanSupplier isFull) {
    this.mailbox = mailbox;
    this.isFull = isFull;
  }

  void onArrival(long bytes) throws InterruptedException {
    owedNanos += bytes * MOST_NANOS_PER_BYTE;
    while (owedNanos > 0) {
      if (!isFull.getAsBoolean()) {
        owedNanos = 0;
        return;
      }
      long began = System.nanoTime();
      // The operator's timer is mail too, which starts rounds and ends this wait.
      mailbox.yield();
      owedNanos -= System.nanoTime() - began;
    }
  }
}
