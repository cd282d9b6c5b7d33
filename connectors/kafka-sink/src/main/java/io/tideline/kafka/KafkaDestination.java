package io.tideline.kafka;

import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.schema.TableInfo;
import io.tideline.core.destination.Confirmation;
import io.tideline.core.destination.Destination;
import io.tideline.core.destination.DestinationException;
import io.tideline.core.destination.DestinationSink;
import io.tideline.core.destination.Feed;
import io.tideline.core.destination.Findings;
import io.tideline.core.destination.RangeUse;
import io.tideline.core.destination.Review;
import io.tideline.core.destination.Upstream;
import io.tideline.core.rules.Dispatcher;
import io.tideline.core.rules.UnfitTableException;
import io.tideline.kafka.config.SinkSettings;
import io.tideline.kafka.delivery.Inspection;
import io.tideline.kafka.delivery.KafkaChangeSink;
import io.tideline.kafka.delivery.KafkaControl;
import io.tideline.kafka.delivery.KafkaTarget;
import io.tideline.kafka.delivery.KafkaTopics;
import io.tideline.kafka.delivery.MessageFormats;
import io.tideline.kafka.delivery.TopicPlan;
import io.tideline.kafka.delivery.Transactions;
import io.tideline.kafka.format.TablePlan;
import io.tideline.kafka.route.TopicRoute;
import io.tideline.kafka.spread.ParcelEncoder;
import io.tideline.kafka.spread.Spreader;
import io.tideline.kafka.transaction.TransactionMetadata;
import io.tideline.tikv.TikvException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.connector.kafka.sink.KafkaCommittable;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.CommittableSummary;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/** A feed's topics, written in Kafka transactions that commit with Flink's checkpoints. */
final class KafkaDestination implements Destination {
  private final SinkSettings settings;

  KafkaDestination(SinkSettings settings) {
    this.settings = settings;
  }

  @Override
  public String name() {
    return "Kafka";
  }

  @Override
  public List<String> notes() {
    return settings.notes();
  }

  @Override
  public Map<String, String> effectiveSettings() {
    return settings.effective();
  }

  @Override
  public @Nullable String refusalOfCheckpointGap(Duration gap) {
    Duration timeout = settings.client().transactionTimeout();
    return gap.compareTo(timeout) < 0
        ? null
        : "Checkpoints would be up to %d s apart, but Kafka discards a transaction after %d s. Lower %s, or raise transaction-timeout in the sink URI."
            .formatted(
                gap.toSeconds(),
                timeout.toSeconds(),
                CheckpointingOptions.CHECKPOINTING_INTERVAL.key());
  }

  @Override
  public Review check(Collection<TableDefinition> tables, Duration gcTtl)
      throws InterruptedException {
    Findings findings = new Findings();
    unfit(tables).forEach(problem -> findings.error("Tables", problem));
    TopicPlan plan = planOrPlain(tables);
    plan.warnings().forEach(warning -> findings.warning("Topics", warning));
    Set<String> topics = new TreeSet<>(settings.topics().named());
    settings.routes().routesOf(tables).forEach(route -> topics.add(plan.topicOf(route)));
    new Inspection(settings, gcTtl, findings).run(topics);
    return new Review(
        findings.list(),
        "TOPIC",
        table -> plan.topicOf(settings.routes().routesOf(List.of(table)).get(0)));
  }

  @Override
  public List<String> warnings(Supplier<Collection<TableDefinition>> tables)
      throws InterruptedException {
    return settings.routes().derivesTopics() ? planOrPlain(tables.get()).warnings() : List.of();
  }

  @Override
  public @Nullable String refusalOfRanges() {
    return settings.topics().transactionTopic() == null
        ? null
        : "transaction-topic numbers a table's rows in one place";
  }

  @Override
  public RangeUse rangeUse() {
    return RangeUse.APART;
  }

  @Override
  public boolean spreadsByPartition(TableDefinition table) {
    Dispatcher rule =
        settings.rules().dispatcherOf(TableInfo.parse(table.json()).sourceName(table.database()));
    return Spreader.suits(settings) && rule != null && rule.by() != Dispatcher.By.TABLE;
  }

  @Override
  public DestinationSink prepare(Feed feed, Start start, Consumer<String> warnings)
      throws DestinationException, InterruptedException {
    List<TopicRoute> routes =
        start == Start.RESTORE ? routesIfKnown(feed.upstream()) : checkedRoutes(feed.upstream());
    KafkaTopics topics = new KafkaTopics(settings);
    try {
      if (start != Start.RESTORE) {
        topics.requireRestorable();
      }
      TopicPlan plan = TopicPlan.of(settings.client(), routes);
      plan.warnings().forEach(warnings);
      Set<String> rowTopics = new TreeSet<>(Set.of(settings.topics().main()));
      routes.forEach(route -> rowTopics.add(plan.topicOf(route)));
      topics.prepare(start == Start.NEW_WITH_ROWS_BY_DEFAULT ? rowTopics : Set.of(), plan);
    } catch (DestinationException e) {
      if (start != Start.RESTORE || e.isPermanent()) {
        throw e;
      }
      warnings.accept(e.getMessage() + " The job will keep trying.");
    }
    KafkaTarget target = new KafkaTarget(settings, feed.id(), feed.epoch(), topics.batchBytes());
    MessageFormats formats = new MessageFormats(settings, feed, topics);
    return (batches, coordinator) -> {
      if (coordinator.spreadsTables() && Spreader.suits(settings)) {
        write(
            Spreader.spread(batches, formats),
            context -> new ParcelEncoder(formats),
            target,
            feed,
            coordinator);
      } else if (settings.topics().transactionTopic() == null) {
        write(batches, formats, target, feed, coordinator);
      } else {
        write(
            TransactionMetadata.encode(batches, coordinator.globalCheckpoints(), formats),
            context -> (message, out) -> out.accept(message),
            target,
            feed,
            coordinator);
      }
    };
  }

  @Override
  public @Nullable String refusalOfChangeTo(Destination next) {
    return settings.topics().transactionTopic() != null
            && next instanceof KafkaDestination kafka
            && kafka.settings.topics().transactionTopic() == null
        ? "transaction-topic cannot be removed, since the feed's state holds transactions that it has yet to announce. Keep it, or create a new feed."
        : null;
  }

  @Override
  public boolean remove(String feedId) throws DestinationException, InterruptedException {
    try {
      return Transactions.abortAll(settings, feedId) > 0;
    } catch (DestinationException e) {
      throw new DestinationException(
          "A Kafka transaction that the feed may have left open holds read_committed consumers up until its transaction-timeout. "
              + e.getMessage(),
          e.isPermanent());
    }
  }

  /** Flink prefixes the sink's uid and name to those of the operators that follow its commits. */
  private <T> void write(
      DataStream<T> input,
      KafkaChangeSink.Encoders<T> encoders,
      KafkaTarget target,
      Feed feed,
      DestinationSink.Coordinator coordinator) {
    Upstream upstream = feed.upstream();
    input
        .sinkTo(
            new KafkaChangeSink<>(
                target,
                feed,
                encoders,
                commits ->
                    coordinator.listenTo(
                        commits,
                        KafkaDestination::confirmationIn,
                        () -> new KafkaControl(target, upstream))))
        .name(name())
        .uid("tideline-kafka");
  }

  @SuppressWarnings({
    "deprecation",
    "removal"
  }) // Flink 1.20's getCheckpointId has another return type.
  private static @Nullable Confirmation confirmationIn(
      CommittableMessage<KafkaCommittable> report) {
    return report instanceof CommittableSummary<?> summary
        ? new Confirmation(
            summary.getCheckpointIdOrEOI(),
            summary.getSubtaskId(),
            summary.getNumberOfSubtasks(),
            Confirmation.EVERYTHING)
        : null;
  }

  private TopicPlan planOrPlain(Collection<TableDefinition> tables) throws InterruptedException {
    try {
      return TopicPlan.of(settings.client(), settings.routes().routesOf(tables));
    } catch (DestinationException e) {
      // The inspection or the start that follows reports it.
      return TopicPlan.plain();
    }
  }

  /** A problem for each table that the dispatchers, column selectors or protocol cannot take. */
  private List<String> unfit(Collection<TableDefinition> tables) {
    List<String> problems = new ArrayList<>();
    for (TableDefinition table : tables) {
      try {
        TablePlan.of(settings, table.database(), TableInfo.parse(table.json()));
      } catch (UnfitTableException e) {
        problems.add(String.valueOf(e.getMessage()));
      }
    }
    return problems;
  }

  /** A restore may come with other dispatchers or a wider filter, and must get past an outage. */
  private List<TopicRoute> routesIfKnown(Upstream upstream) {
    if (!settings.routes().derivesTopics() || !upstream.wasReachable()) {
      return List.of();
    }
    try {
      return settings.routes().routesOf(upstream.tablesAt(upstream.now()));
    } catch (TikvException e) {
      // The job meets the same trouble, and reports it.
      return List.of();
    }
  }

  /** The routes of the tables that exist at the start. */
  private List<TopicRoute> checkedRoutes(Upstream upstream) throws DestinationException {
    if (!TablePlan.dependsOnTables(settings)) {
      return List.of();
    }
    Collection<TableDefinition> tables = upstream.tablesAt(upstream.firstPosition());
    List<String> problems = unfit(tables);
    if (!problems.isEmpty()) {
      throw new DestinationException(problems.get(0), true);
    }
    return settings.routes().routesOf(tables);
  }
}
