package io.tideline.kafka.delivery;

import io.tideline.core.Failures;
import io.tideline.core.destination.Feed;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.connector.kafka.sink.KafkaCommittable;
import org.jspecify.annotations.Nullable;

/**
 * Fails the job on a transaction that Kafka has discarded, which Flink's committer only logs. That
 * one cannot tell such a loss from a transaction committed before a restore; the broker can.
 */
final class StrictCommitter implements Committer<KafkaCommittable> {
  private final Committer<KafkaCommittable> delegate;
  private final Transactions transactions;
  private final Feed feed;

  StrictCommitter(Committer<KafkaCommittable> delegate, KafkaTarget target, Feed feed) {
    this.delegate = delegate;
    this.transactions = new Transactions(target);
    this.feed = feed;
  }

  @Override
  public void commit(Collection<CommitRequest<KafkaCommittable>> requests)
      throws IOException, InterruptedException {
    try {
      for (CommitRequest<KafkaCommittable> request : requests) {
        commit(request.getCommittable());
      }
    } catch (IOException | RuntimeException e) {
      feed.listener().noting(e);
      throw e;
    }
  }

  @Override
  public void close() {
    Clients.closeQuietly(delegate);
  }

  private void commit(KafkaCommittable transaction) throws IOException, InterruptedException {
    boolean restored = transaction.getProducer().isEmpty();
    if (restored && !isOpen(transaction)) {
      return;
    }
    while (true) {
      Attempt attempt = new Attempt(transaction);
      delegate.commit(List.of(attempt));
      if (!attempt.failed || !isOpen(transaction)) {
        return;
      }
      if (attempt.cause != null) {
        throw new IOException(
            "Kafka transaction %s could not be committed; the restart will try again."
                .formatted(transaction.getTransactionalId()),
            attempt.cause);
      }
    }
  }

  /** False if it is committed; throws if it is lost. */
  private boolean isOpen(KafkaCommittable transaction) throws IOException, InterruptedException {
    Transactions.Fate fate = transactions.fateOf(transaction);
    if (fate == Transactions.Fate.LOST) {
      throw Failures.permanent(
          "Kafka has discarded transaction %s, which a checkpoint counts as written; most likely it outlived transaction-timeout. %s"
              .formatted(transaction.getTransactionalId(), feed.upstream().resumeAdvice()));
    }
    return fate == Transactions.Fate.OPEN;
  }

  /** Catches what Flink's committer would have reported to Flink. */
  private static final class Attempt implements CommitRequest<KafkaCommittable> {
    private final KafkaCommittable transaction;
    private boolean failed;

    /** Null if the failure is one to retry in place. */
    private @Nullable Throwable cause;

    Attempt(KafkaCommittable transaction) {
      this.transaction = transaction;
    }

    @Override
    public KafkaCommittable getCommittable() {
      return transaction;
    }

    @Override
    public int getNumberOfRetries() {
      return 0;
    }

    @Override
    public void signalFailedWithKnownReason(Throwable reason) {
      signalFailedWithUnknownReason(reason);
    }

    @Override
    public void signalFailedWithUnknownReason(Throwable reason) {
      failed = true;
      cause = reason;
    }

    @Override
    public void retryLater() {
      failed = true;
    }

    @Override
    public void updateAndRetryLater(KafkaCommittable updated) {
      retryLater();
    }

    @Override
    public void signalAlreadyCommitted() {}
  }
}
