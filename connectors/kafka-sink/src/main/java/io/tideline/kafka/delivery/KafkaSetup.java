package io.tideline.kafka.delivery;

import static java.util.stream.Collectors.toMap;

import io.tideline.kafka.config.SinkUri;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Checks the broker and creates the topics, before a job is submitted. */
public final class KafkaSetup {
  /**
   * @param partitions how many of them rows are spread over
   */
  public record Topic(int partitions, boolean holdsMessages) {}

  private static final int DEFAULT_PARTITIONS = 3;
  private static final String TIMEOUT_CAP = "transaction.max.timeout.ms";

  private final Admin admin;
  private final SinkUri uri;
  private boolean created;

  private KafkaSetup(Admin admin, SinkUri uri) {
    this.admin = admin;
    this.uri = uri;
  }

  public static Topic prepare(KafkaTarget target) throws KafkaSetupException, InterruptedException {
    SinkUri uri = target.uri();
    try (Admin admin = target.admin()) {
      return new KafkaSetup(admin, uri).prepare();
    } catch (ExecutionException | KafkaException e) {
      Throwable cause = e.getCause() == null ? e : e.getCause();
      if (cause instanceof ApiException && !(cause instanceof TimeoutException)) {
        throw new KafkaSetupException(
            "Kafka at %s refused to prepare topic %s: %s Correct the sink URI or the broker's settings."
                .formatted(uri.bootstrapServers(), uri.topic(), cause.getMessage()));
      }
      throw new KafkaSetupException(
          "Kafka at %s cannot be reached (%s). Check that a broker is running and the address in the sink URI."
              .formatted(uri.bootstrapServers(), cause.getMessage()));
    }
  }

  private Topic prepare() throws KafkaSetupException, ExecutionException, InterruptedException {
    checkTransactionTimeout(admin.describeCluster().nodes().get().iterator().next());
    Integer wanted = uri.partitionNum();
    int actual = ensureTopic(uri.topic(), wanted == null ? DEFAULT_PARTITIONS : wanted);
    if (wanted != null && wanted > actual) {
      throw new KafkaSetupException(
          "partition-num is %d, but topic %s has %d partition(s). Lower it, or add partitions."
              .formatted(wanted, uri.topic(), actual));
    }
    if (uri.sendDdl() && !uri.ddlTopic().equals(uri.topic())) {
      ensureTopic(uri.ddlTopic(), 1);
    }
    return new Topic(
        wanted == null ? actual : wanted,
        !created && offsets(actual, OffsetSpec.latest()) > offsets(actual, OffsetSpec.earliest()));
  }

  private long offsets(int partitions, OffsetSpec which)
      throws ExecutionException, InterruptedException {
    Map<TopicPartition, OffsetSpec> all =
        IntStream.range(0, partitions)
            .boxed()
            .collect(
                toMap(partition -> new TopicPartition(uri.topic(), partition), partition -> which));
    return admin.listOffsets(all).all().get().values().stream()
        .mapToLong(ListOffsetsResult.ListOffsetsResultInfo::offset)
        .sum();
  }

  private void checkTransactionTimeout(Node broker)
      throws KafkaSetupException, ExecutionException, InterruptedException {
    ConfigResource resource = new ConfigResource(ConfigResource.Type.BROKER, broker.idString());
    ConfigEntry cap;
    try {
      cap =
          admin
              .describeConfigs(List.of(resource))
              .all()
              .get()
              .values()
              .iterator()
              .next()
              .get(TIMEOUT_CAP);
    } catch (ExecutionException e) {
      if (e.getCause() instanceof AuthorizationException) {
        // The broker enforces its cap anyway, once the job runs.
        return;
      }
      throw e;
    }
    if (cap != null && uri.transactionTimeout().toMillis() > Long.parseLong(cap.value())) {
      throw new KafkaSetupException(
          "transaction-timeout is %d ms, above the broker's %s of %s. Lower it in the sink URI, or raise the broker's."
              .formatted(uri.transactionTimeout().toMillis(), TIMEOUT_CAP, cap.value()));
    }
  }

  /** Returns the topic's partition count. */
  private int ensureTopic(String topic, int partitions)
      throws KafkaSetupException, ExecutionException, InterruptedException {
    try {
      return partitionsOf(topic);
    } catch (ExecutionException e) {
      if (!(e.getCause() instanceof UnknownTopicOrPartitionException)) {
        throw e;
      }
    }
    if (!uri.autoCreateTopic()) {
      throw new KafkaSetupException(
          "Topic %s does not exist. Create it, or remove auto-create-topic=false."
              .formatted(topic));
    }
    NewTopic request =
        new NewTopic(topic, Optional.of(partitions), Optional.ofNullable(uri.replicationFactor()));
    try {
      admin.createTopics(List.of(request)).all().get();
      created |= topic.equals(uri.topic());
      return partitions;
    } catch (ExecutionException e) {
      if (e.getCause() instanceof TopicExistsException) {
        return partitionsOf(topic);
      }
      throw e;
    }
  }

  private int partitionsOf(String topic) throws ExecutionException, InterruptedException {
    return admin
        .describeTopics(List.of(topic))
        .allTopicNames()
        .get()
        .values()
        .iterator()
        .next()
        .partitions()
        .size();
  }
}
