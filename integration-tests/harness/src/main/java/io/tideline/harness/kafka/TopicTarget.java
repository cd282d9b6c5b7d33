package io.tideline.harness.kafka;

import io.tideline.harness.destination.FeedTarget;
import io.tideline.harness.validate.Message;
import io.tideline.harness.validate.Requested;
import io.tideline.harness.validate.Scope;
import io.tideline.harness.validate.SlicedLedger;
import io.tideline.harness.validate.TableContents;
import io.tideline.harness.validate.TopicReader;
import io.tideline.harness.validate.Validators;
import io.tideline.harness.validate.Verdict;
import io.tideline.ledger.Ledger;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;

/** A feed's topic, which has the feed's id for its name. */
public final class TopicTarget implements FeedTarget {
  private final String brokers;
  private final String id;
  private final String parameters;
  private final TopicReader reader;
  private Map<String, Long> seen = Map.of();

  TopicTarget(String brokers, String id, String parameters) {
    this.brokers = brokers;
    this.id = id;
    this.parameters = parameters;
    reader = new TopicReader(brokers, id);
  }

  @Override
  public String feedId() {
    return id;
  }

  @Override
  public String sinkUri() {
    return "kafka://%s/%s?protocol=canal-json&enable-tidb-extension=true&%s"
        .formatted(brokers, id, parameters);
  }

  @Override
  public String databasePrefix() {
    return "";
  }

  /** The highest that every partition has reached. */
  public long watermark() {
    reader.poll();
    return reader.watermark();
  }

  @Override
  public OptionalLong announced() {
    return OptionalLong.of(watermark());
  }

  public List<Message> messages() {
    return reader.readToEnd();
  }

  /** A topic is its own history, so the tables add nothing. */
  @Override
  public Verdict judge(Ledger ledger, Scope scope, List<TableContents> tables) {
    return Validators.check(ledger, scope, messages());
  }

  @Override
  public Verdict judgeSliced(
      Ledger ledger, Scope scope, Requested requested, List<TableContents> tables) {
    List<Message> messages = messages();
    Set<Long> wholeAt = new HashSet<>(Set.of(scope.endTs()));
    messages.stream()
        .filter(m -> m.kind() == Message.Kind.WATERMARK)
        .forEach(m -> wholeAt.add(m.commitTs()));
    SlicedLedger sliced = new SlicedLedger(ledger, scope, requested, messages, wholeAt);
    seen = Map.of("slices", sliced.slices());
    return sliced.with(judge(sliced.owed(), scope, tables));
  }

  @Override
  public Map<String, Long> seen() {
    return seen;
  }

  @Override
  public List<String> history() {
    return messages().stream().map(m -> m.partition() + " " + m.offset() + " " + m.raw()).toList();
  }

  /** Its open transactions, which hold back the topic's consumers. */
  @Override
  public List<String> bookkeeping() {
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", brokers))) {
      return admin
          .listTransactions()
          .all()
          .toCompletionStage()
          .toCompletableFuture()
          .join()
          .stream()
          .filter(transaction -> transaction.state() == TransactionState.ONGOING)
          .map(TransactionListing::transactionalId)
          .filter(name -> name.startsWith("tideline-" + id + "."))
          .toList();
    }
  }

  @Override
  public void close() {
    reader.close();
  }
}
