package io.tideline.kafka.delivery;

import io.tideline.core.destination.DestinationException;
import io.tideline.core.destination.Findings;
import io.tideline.core.settings.CredentialException;
import io.tideline.formats.avro.HttpRegistry;
import io.tideline.formats.protocol.FormatSettings;
import io.tideline.formats.protocol.ProtocolName;
import io.tideline.kafka.config.ClientSettings;
import io.tideline.kafka.config.SinkSettings;
import io.tideline.kafka.config.TopicSettings;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.AuthorizationException;
import org.jspecify.annotations.Nullable;

/** A dry run: asks the brokers and the schema registry, and creates nothing. */
public final class Inspection {
  private static final String KAFKA = "Kafka";
  private static final Duration USUAL_ID_EXPIRATION = Duration.ofDays(7);
  private static final Duration USUAL_INTERVAL = Duration.ofSeconds(5);

  private final SinkSettings settings;
  private final Duration gcTtl;
  private final Findings report;

  /**
   * @param gcTtl how long a stopped feed stays restorable
   */
  public Inspection(SinkSettings settings, Duration gcTtl, Findings report) {
    this.settings = settings;
    this.gcTtl = gcTtl;
    this.report = report;
  }

  public void run(Collection<String> topics) throws InterruptedException {
    try {
      Brokers.call(
          settings.client(), settings.client().dialTimeout(), brokers -> inspect(brokers, topics));
    } catch (DestinationException e) {
      report.error(KAFKA, String.valueOf(e.getMessage()));
    }
    FormatSettings.Avro avro = settings.format().avro();
    if (avro != null) {
      try {
        new HttpRegistry(avro.registry(), settings.client().dialTimeout()).probe();
        report.ok("Schema registry", avro.registry().url() + " answers");
      } catch (UncheckedIOException | CredentialException e) {
        report.error("Schema registry", String.valueOf(e.getMessage()));
      }
    }
  }

  static @Nullable String timeoutProblem(ClientSettings client, Map<String, String> broker) {
    long cap = number(broker, "transaction.max.timeout.ms", Long.MAX_VALUE);
    return !client.exactlyOnce() || client.transactionTimeout().toMillis() <= cap
        ? null
        : "transaction-timeout is %d ms, above the broker's transaction.max.timeout.ms of %d. Lower it in the sink URI, or raise the broker's."
            .formatted(client.transactionTimeout().toMillis(), cap);
  }

  /** A restore asks what became of a transaction, a call that came with the listing of them. */
  static @Nullable String versionProblem(ClientSettings client, Brokers brokers)
      throws InterruptedException {
    try {
      return !client.exactlyOnce() || brokers.openTransactions() != null
          ? null
          : "A broker is older than Kafka 3.0, which exactly-once delivery needs to restore a checkpoint. Upgrade the brokers, or set delivery=at-least-once.";
    } catch (ExecutionException e) {
      // The listing goes to every broker, and a feed can start while one is away.
      return null;
    }
  }

  static @Nullable String partitionProblem(TopicSettings topics, TopicDescription topic) {
    int wanted =
        topic.name().equals(topics.main())
            ? Objects.requireNonNullElse(topics.partitionNum(), 1)
            : 1;
    return wanted <= topic.partitions().size()
        ? null
        : "partition-num is %d, but topic %s has %d partition(s). Lower it, or add partitions."
            .formatted(wanted, topic.name(), topic.partitions().size());
  }

  static @Nullable String missingProblem(TopicSettings topics, String name) {
    return topics.autoCreate()
        ? null
        : "Topic %s does not exist. Create it, or remove auto-create-topic=false.".formatted(name);
  }

  private int inspect(Brokers brokers, Collection<String> topics)
      throws ExecutionException, InterruptedException {
    Collection<Node> nodes = brokers.nodes();
    report.ok(
        KAFKA,
        "%s answers, with %d broker(s)".formatted(settings.client().brokers(), nodes.size()));
    errorIf(KAFKA, versionProblem(settings.client(), brokers));
    new SizeReview(settings, report).ofFeed();
    Map<String, String> broker = brokers.settingsOf(nodes.iterator().next());
    if (broker.isEmpty()) {
      report.warning(
          KAFKA,
          "The broker's settings are hidden, so they were not checked. Grant DescribeConfigs on the cluster.");
    } else if (settings.client().exactlyOnce()) {
      inspectTransactions(broker, nodes.size());
    }
    if (settings.client().exactlyOnce()) {
      reportIds(broker);
    }
    for (String name : topics) {
      try {
        TopicDescription topic = brokers.describe(name);
        if (topic == null) {
          inspectMissing(name, broker, nodes.size());
        } else {
          inspectTopic(topic, brokers.settingsOf(name));
        }
      } catch (ExecutionException e) {
        if (!(e.getCause() instanceof AuthorizationException)) {
          throw e;
        }
        report.error("Topic " + name, "The ACLs hide it. Grant Write and DescribeConfigs on it.");
      }
    }
    return nodes.size();
  }

  private void inspectTransactions(Map<String, String> broker, int nodes) {
    errorIf(KAFKA, timeoutProblem(settings.client(), broker));
    long replicas = number(broker, "transaction.state.log.replication.factor", 1);
    long inSync = number(broker, "transaction.state.log.min.isr", 1);
    if (replicas > nodes || inSync > replicas) {
      report.error(
          KAFKA,
          "Transactions need transaction.state.log.replication.factor (%d) between transaction.state.log.min.isr (%d) and the number of brokers (%d). Change them, or start more brokers."
              .formatted(replicas, inSync, nodes));
    }
    if (number(broker, "transactional.id.expiration.ms", Long.MAX_VALUE) < gcTtl.toMillis()) {
      report.warning(
          KAFKA,
          "transactional.id.expiration.ms is below gc-ttl, so a late restore would take its last transactions for lost. Raise it.");
    }
  }

  /** Ids are never used twice, since only then does the broker tell what became of each. */
  private void reportIds(Map<String, String> broker) {
    long kept = number(broker, "transactional.id.expiration.ms", USUAL_ID_EXPIRATION.toMillis());
    report.ok(
        "Transactional ids",
        "Each subtask takes a new one at each checkpoint. With one every 5 s the brokers hold about %d for each subtask. For fewer, lengthen the checkpoint interval, or lower transactional.id.expiration.ms towards gc-ttl (%d)."
            .formatted(kept / USUAL_INTERVAL.toMillis(), gcTtl.toMillis()));
  }

  private void inspectMissing(String name, Map<String, String> broker, int nodes) {
    String subject = "Topic " + name;
    Short given = settings.topics().replicationFactor();
    long replicas = given != null ? given : number(broker, "default.replication.factor", 1);
    if (!errorIf(subject, missingProblem(settings.topics(), name))) {
      report.ok(subject, "does not exist yet, and will be created");
      if (replicas > nodes) {
        report.error(
            subject,
            "It would get %d replicas from %d broker(s). Lower replication-factor."
                .formatted(replicas, nodes));
      }
      inspectDurability(subject, replicas, broker);
    }
  }

  private void inspectTopic(TopicDescription topic, Map<String, String> config) {
    String subject = "Topic " + topic.name();
    int replicas = topic.partitions().get(0).replicas().size();
    report.ok(
        subject, "%d partition(s), %d replica(s)".formatted(topic.partitions().size(), replicas));
    errorIf(subject, partitionProblem(settings.topics(), topic));
    Set<AclOperation> allowed = topic.authorizedOperations();
    if (allowed != null && !allowed.contains(AclOperation.WRITE)) {
      report.error(subject, "The ACLs do not let this user write to it. Grant Write.");
    }
    ProtocolName protocol = settings.format().protocol();
    if (config.getOrDefault("cleanup.policy", "").contains("compact")
        && (protocol == ProtocolName.CANAL_JSON
            || protocol == ProtocolName.OPEN_PROTOCOL
            || protocol == ProtocolName.SIMPLE)) {
      report.error(
          subject,
          "It is compacted, and the keys of %s do not identify rows. Set cleanup.policy=delete."
              .formatted(protocol));
    }
    new SizeReview(settings, report).ofTopic(subject, config);
    inspectDurability(subject, replicas, config);
  }

  private void inspectDurability(String subject, long replicas, Map<String, String> config) {
    long inSync = number(config, "min.insync.replicas", replicas);
    if (inSync > replicas) {
      report.warning(
          subject,
          "min.insync.replicas (%d) is above its %d replica(s), so a broker before Kafka 4.0 refuses every write. Add replicas, or lower it."
              .formatted(inSync, replicas));
    } else if (inSync == 1 && replicas > 1) {
      report.warning(
          subject,
          "With min.insync.replicas=1, losing one broker can lose confirmed rows. Raise it to 2.");
    }
    if (Boolean.parseBoolean(config.get("unclean.leader.election.enable"))) {
      report.warning(
          subject, "unclean.leader.election.enable lets Kafka drop confirmed rows. Turn it off.");
    }
  }

  private boolean errorIf(String subject, @Nullable String problem) {
    if (problem != null) {
      report.error(subject, problem);
    }
    return problem != null;
  }

  private static long number(Map<String, String> config, String name, long ifHidden) {
    String value = config.get(name);
    return value == null ? ifHidden : Long.parseLong(value);
  }
}
