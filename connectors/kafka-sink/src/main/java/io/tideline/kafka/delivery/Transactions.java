package io.tideline.kafka.delivery;

import io.tideline.core.Failures;
import io.tideline.core.destination.DestinationException;
import io.tideline.kafka.config.ClientSettings;
import io.tideline.kafka.config.SinkSettings;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import org.apache.flink.connector.kafka.sink.KafkaCommittable;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TransactionalIdNotFoundException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The broker's own view of a feed's transactions. Calls block. */
public final class Transactions {
  private static final Logger LOG = LoggerFactory.getLogger(Transactions.class);

  enum Fate {
    OPEN,
    COMMITTED,
    LOST
  }

  private final KafkaTarget target;

  public Transactions(KafkaTarget target) {
    this.target = target;
  }

  /**
   * Aborts what earlier submissions of the feed left open, which would block {@code read_committed}
   * consumers until it timed out. Flink only aborts those of the submission that it restores from.
   * Call only once a new checkpoint is committed: until then some may be waiting for their commit.
   *
   * @return how many there were
   */
  public int abortEarlierSubmissions() throws DestinationException, InterruptedException {
    ClientSettings client = target.settings().client();
    return Brokers.call(
        client,
        client.dialTimeout(),
        brokers -> {
          List<String> abandoned =
              Objects.requireNonNullElse(brokers.openTransactions(), List.<String>of()).stream()
                  .filter(id -> target.epochOf(id).orElse(Long.MAX_VALUE) < target.epoch())
                  .toList();
          if (!abandoned.isEmpty()) {
            LOG.info("Aborting the open transactions of earlier submissions: {}", abandoned);
            brokers.abort(abandoned);
          }
          return abandoned.size();
        });
  }

  /** For a feed that is removed, once its job has ended. Returns how many there were. */
  public static int abortAll(SinkSettings settings, String feedId)
      throws DestinationException, InterruptedException {
    return new Transactions(
            new KafkaTarget(settings, feedId, Long.MAX_VALUE, BatchSize.USUAL_BYTES))
        .abortEarlierSubmissions();
  }

  /** Waits for Kafka for as long as it takes: a restart's backoff could outlast the transaction. */
  Fate fateOf(KafkaCommittable transaction) throws IOException, InterruptedException {
    String id = transaction.getTransactionalId();
    Admin admin = Clients.admin(target.settings().client());
    try {
      while (true) {
        try {
          return fateOf(transaction, admin.describeTransactions(List.of(id)).description(id).get());
        } catch (ExecutionException e) {
          if (e.getCause() instanceof TransactionalIdNotFoundException) {
            return Fate.LOST;
          }
          if (e.getCause() instanceof UnsupportedVersionException) {
            throw Failures.permanent(
                "Only Kafka 3.0 and later tell whether transaction %s was committed. Upgrade the brokers, then resume the feed."
                    .formatted(id),
                e);
          }
          if (!(e.getCause() instanceof RetriableException)) {
            throw new IOException("Kafka does not tell the state of transaction " + id + ".", e);
          }
          LOG.warn("Waiting for Kafka to tell the state of transaction {}.", id);
        }
      }
    } finally {
      admin.close(Duration.ZERO);
    }
  }

  private static Fate fateOf(KafkaCommittable ours, TransactionDescription theirs) {
    // Since Kafka 4.0 ending a transaction raises the epoch by one.
    int epochsSince = theirs.producerEpoch() - ours.getEpoch();
    if (theirs.producerId() != ours.getProducerId() || epochsSince < 0 || epochsSince > 1) {
      return Fate.LOST;
    }
    return switch (theirs.state()) {
      case COMPLETE_COMMIT, PREPARE_COMMIT -> Fate.COMMITTED;
      case ONGOING -> epochsSince == 0 ? Fate.OPEN : Fate.LOST;
      default -> Fate.LOST;
    };
  }
}
