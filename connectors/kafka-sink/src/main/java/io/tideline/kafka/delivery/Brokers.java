package io.tideline.kafka.delivery;

import static java.util.stream.Collectors.toMap;

import io.tideline.core.destination.DestinationException;
import io.tideline.core.settings.CredentialException;
import io.tideline.kafka.config.ClientSettings;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.CreateTopicsResult;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.jspecify.annotations.Nullable;

/** The administrative calls that a feed makes. They block. */
final class Brokers {
  interface Task<T> {
    T run(Brokers brokers) throws DestinationException, ExecutionException, InterruptedException;
  }

  private final Admin admin;

  private Brokers(Admin admin) {
    this.admin = admin;
  }

  /**
   * Connects for one task.
   *
   * @param patience how long each call waits for Kafka
   */
  static <T> T call(ClientSettings client, Duration patience, Task<T> task)
      throws DestinationException, InterruptedException {
    try {
      Admin admin = Clients.admin(client, patience);
      try {
        return task.run(new Brokers(admin));
      } finally {
        admin.close(Duration.ZERO);
      }
    } catch (ExecutionException | KafkaException | CredentialException | NoClassDefFoundError e) {
      throw KafkaErrors.explain(e, client);
    }
  }

  Collection<Node> nodes() throws ExecutionException, InterruptedException {
    return admin.describeCluster().nodes().get();
  }

  /** Null if there is no such topic. */
  @Nullable TopicDescription describe(String topic)
      throws ExecutionException, InterruptedException {
    try {
      DescribeTopicsOptions options = new DescribeTopicsOptions().includeAuthorizedOperations(true);
      return admin.describeTopics(List.of(topic), options).allTopicNames().get().get(topic);
    } catch (ExecutionException e) {
      if (e.getCause() instanceof UnknownTopicOrPartitionException) {
        return null;
      }
      throw e;
    }
  }

  /** Whether a topic exists that the ACLs let this user see. */
  boolean shows(String topic) throws ExecutionException, InterruptedException {
    try {
      return describe(topic) != null;
    } catch (ExecutionException e) {
      if (e.getCause() instanceof AuthorizationException) {
        return false;
      }
      throw e;
    }
  }

  /** Empty if the ACLs keep them hidden. */
  Map<String, String> settingsOf(Node broker) throws ExecutionException, InterruptedException {
    return settingsOf(new ConfigResource(ConfigResource.Type.BROKER, broker.idString()));
  }

  Map<String, String> settingsOf(String topic) throws ExecutionException, InterruptedException {
    return settingsOf(new ConfigResource(ConfigResource.Type.TOPIC, topic));
  }

  /** Returns the new topic's settings, or null if it exists already. */
  @Nullable Map<String, String> create(NewTopic topic)
      throws ExecutionException, InterruptedException {
    CreateTopicsResult result = admin.createTopics(List.of(topic));
    try {
      result.all().get();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof TopicExistsException) {
        return null;
      }
      throw e;
    }
    return visible(result.config(topic.name()));
  }

  boolean holdsMessages(TopicDescription topic) throws ExecutionException, InterruptedException {
    return offsets(topic, OffsetSpec.latest()) > offsets(topic, OffsetSpec.earliest());
  }

  /** Even if retention has emptied it since. */
  boolean wasWrittenTo(TopicDescription topic) throws ExecutionException, InterruptedException {
    return offsets(topic, OffsetSpec.latest()) > 0;
  }

  /** The ids of those that this user may see; null if a broker is older than Kafka 3.0. */
  @Nullable List<String> openTransactions() throws ExecutionException, InterruptedException {
    ListTransactionsOptions open =
        new ListTransactionsOptions().filterStates(List.of(TransactionState.ONGOING));
    try {
      return admin.listTransactions(open).all().get().stream()
          .map(TransactionListing::transactionalId)
          .toList();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof UnsupportedVersionException) {
        return null;
      }
      throw e;
    }
  }

  void abort(List<String> transactionalIds) throws ExecutionException, InterruptedException {
    admin.fenceProducers(transactionalIds).all().get();
  }

  private long offsets(TopicDescription topic, OffsetSpec which)
      throws ExecutionException, InterruptedException {
    Map<TopicPartition, OffsetSpec> all =
        topic.partitions().stream()
            .collect(
                toMap(info -> new TopicPartition(topic.name(), info.partition()), info -> which));
    return admin.listOffsets(all).all().get().values().stream()
        .mapToLong(info -> info.offset())
        .sum();
  }

  private Map<String, String> settingsOf(ConfigResource resource)
      throws ExecutionException, InterruptedException {
    return visible(
        Objects.requireNonNull(admin.describeConfigs(List.of(resource)).values().get(resource)));
  }

  private static Map<String, String> visible(KafkaFuture<Config> config)
      throws ExecutionException, InterruptedException {
    try {
      return config.get().entries().stream()
          .filter(entry -> entry.value() != null)
          .collect(toMap(ConfigEntry::name, ConfigEntry::value));
    } catch (ExecutionException e) {
      if (e.getCause() instanceof AuthorizationException) {
        // The broker enforces its limits anyway, once the job runs.
        return Map.of();
      }
      throw e;
    }
  }
}
