package io.tideline.kafka.delivery;

import io.tideline.core.destination.DestinationException;
import io.tideline.kafka.config.SinkSettings;
import io.tideline.kafka.config.TopicSettings;
import io.tideline.kafka.format.SizeLimit;
import io.tideline.kafka.format.Topic;
import io.tideline.kafka.format.Topics;
import io.tideline.kafka.route.TopicRoute;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A feed's topics, each looked up or created at its first use. Belongs to one thread. */
public final class KafkaTopics implements Topics {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(KafkaTopics.class);
  private static final int DEFAULT_PARTITIONS = 3;

  /** As long as a producer waits for a broker. */
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private static final Duration PAUSE = Duration.ofMillis(100);
  private static final int ATTEMPTS = 100;

  private final SinkSettings settings;
  private final Map<String, Topic> known = new HashMap<>();
  private final Map<TopicRoute, Topic> routed = new HashMap<>();

  public KafkaTopics(SinkSettings settings) {
    this.settings = settings;
  }

  @Override
  public Topic get(TopicRoute route) {
    Topic topic = route.isDerived() ? routed.get(route) : known.get(route.name());
    return topic != null ? topic : inJob(brokers -> resolve(route, brokers));
  }

  boolean anyLacksSpare(List<TopicRoute> routes) {
    return inJob(
        brokers -> {
          for (TopicRoute route : routes) {
            if (!brokers.shows(route.spare())) {
              return true;
            }
          }
          return false;
        });
  }

  void takeSpare(TopicRoute route, TopicRoute rival) {
    inJob(brokers -> takeSpare(route, "that of " + rival.owner(), brokers));
  }

  /** A table that has gone may come back to find its topic's name taken. */
  void forgetAllBut(Set<TopicRoute> routes) {
    routed.keySet().retainAll(routes);
  }

  /**
   * Checks the brokers, and looks up or creates the URI's topics and the plan's spare ones.
   *
   * @param mustBeEmpty the topics to refuse if they hold messages
   */
  public void prepare(Collection<String> mustBeEmpty, TopicPlan plan)
      throws DestinationException, InterruptedException {
    TopicSettings topics = settings.topics();
    Brokers.call(
        settings.client(),
        settings.client().dialTimeout(),
        brokers -> {
          refuse(
              Inspection.timeoutProblem(
                  settings.client(), brokers.settingsOf(brokers.nodes().iterator().next())));
          for (String name : mustBeEmpty) {
            TopicDescription found = brokers.describe(name);
            if (found != null && brokers.holdsMessages(found)) {
              // TiCDC starts from now, and whoever takes over its topic may expect the same.
              refuse(
                  "Topic %s already holds messages, and a new feed sends every existing row by default. Give --startup initial to do that, or --startup latest for changes only."
                      .formatted(name));
            }
          }
          for (String name : topics.named()) {
            ensure(name, brokers);
          }
          for (String spare : plan.spares()) {
            ensure(spare, brokers);
          }
          return true;
        });
  }

  /** Refuses a new feed that these brokers would run, but could not restore. */
  public void requireRestorable() throws DestinationException, InterruptedException {
    Brokers.call(
        settings.client(),
        settings.client().dialTimeout(),
        brokers -> {
          // The listing tolerates an outage, which would otherwise be waited out twice.
          brokers.nodes();
          refuse(Inspection.versionProblem(settings.client(), brokers));
          return true;
        });
  }

  /** The size of batch that suits the topics, as far as {@link #prepare} has found them. */
  public int batchBytes() {
    return BatchSize.of(settings, known.values());
  }

  private <T> T inJob(Brokers.Task<T> task) {
    try {
      return Brokers.call(settings.client(), PATIENCE, task);
    } catch (DestinationException e) {
      throw e.forFlink();
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    }
  }

  private Topic resolve(TopicRoute route, Brokers brokers)
      throws DestinationException, ExecutionException, InterruptedException {
    if (!route.isDerived()) {
      return ensure(route.name(), brokers);
    }
    try {
      Topic topic = ensure(brokers.shows(route.spare()) ? route.spare() : route.name(), brokers);
      routed.put(route, topic);
      return topic;
    } catch (ExecutionException e) {
      // Kafka has no other type for a name that differs from a topic's only in . and _.
      if (e.getCause() instanceof InvalidTopicException refusal
          && String.valueOf(refusal.getMessage()).contains("collides")) {
        return takeSpare(route, "a topic that differs only in dots and underscores", brokers);
      }
      throw e;
    }
  }

  private Topic takeSpare(TopicRoute route, String other, Brokers brokers)
      throws DestinationException, ExecutionException, InterruptedException {
    Topic topic = ensure(route.spare(), brokers);
    routed.put(route, topic);
    LOG.warn(
        "The topic name of {} collides with {}, so it goes to {}.",
        route.owner(),
        other,
        topic.name());
    return topic;
  }

  private Topic ensure(String name, Brokers brokers)
      throws DestinationException, ExecutionException, InterruptedException {
    Topic topic = known.get(name);
    // When several subtasks create a topic at once, a broker may not know of it yet.
    for (int attempt = 0; topic == null; attempt++) {
      if (attempt == ATTEMPTS) {
        throw new TimeoutException("topic " + name + " was created, but does not appear");
      }
      Thread.sleep(attempt == 0 ? 0 : PAUSE.toMillis());
      try {
        TopicDescription found = brokers.describe(name);
        topic = found == null ? create(name, brokers) : existing(found, brokers.settingsOf(name));
      } catch (ExecutionException e) {
        if (!(e.getCause() instanceof UnknownTopicOrPartitionException)) {
          throw e;
        }
      }
    }
    known.put(name, topic);
    return topic;
  }

  private Topic existing(TopicDescription found, Map<String, String> config)
      throws DestinationException {
    TopicSettings topics = settings.topics();
    refuse(Inspection.partitionProblem(topics, found));
    int partitions =
        found.name().equals(topics.main())
            ? Objects.requireNonNullElse(topics.partitionNum(), found.partitions().size())
            : topics.usesOnePartition(found.name()) ? 1 : found.partitions().size();
    return new Topic(found.name(), partitions, maxBatchBytes(config));
  }

  private @Nullable Topic create(String name, Brokers brokers)
      throws DestinationException, ExecutionException, InterruptedException {
    TopicSettings topics = settings.topics();
    refuse(Inspection.missingProblem(topics, name));
    int partitions =
        name.equals(topics.main())
            ? Objects.requireNonNullElse(topics.partitionNum(), DEFAULT_PARTITIONS)
            : topics.usesOnePartition(name) ? 1 : ensure(topics.main(), brokers).partitions();
    NewTopic topic =
        new NewTopic(
            name, Optional.of(partitions), Optional.ofNullable(topics.replicationFactor()));
    Map<String, String> config = createRoomy(topic, brokers);
    return config == null ? null : new Topic(name, partitions, maxBatchBytes(config));
  }

  /** Raises the broker's limit on a message to the feed's, unless its policy forbids that. */
  private @Nullable Map<String, String> createRoomy(NewTopic topic, Brokers brokers)
      throws ExecutionException, InterruptedException {
    int needed = SizeLimit.neededOfTopics(settings.client());
    String usual = brokers.settingsOf(brokers.nodes().iterator().next()).get("message.max.bytes");
    if (usual == null || Integer.parseInt(usual) < needed) {
      try {
        return brokers.create(
            topic.configs(Map.of(TopicConfig.MAX_MESSAGE_BYTES_CONFIG, "" + needed)));
      } catch (ExecutionException e) {
        if (!(e.getCause() instanceof PolicyViolationException
                || e.getCause() instanceof InvalidConfigurationException)
            || e.getCause() instanceof AuthorizationException
            || e.getCause() instanceof InvalidTopicException) {
          throw e;
        }
        LOG.warn(
            "Kafka refuses topic {} with a max.message.bytes of {}, so the broker's limit is tried: {}",
            topic.name(),
            needed,
            e.getCause().getMessage());
      }
    }
    return brokers.create(topic.configs(Map.of()));
  }

  private static int maxBatchBytes(Map<String, String> config) {
    String limit = config.get(TopicConfig.MAX_MESSAGE_BYTES_CONFIG);
    return limit == null ? Integer.MAX_VALUE : Integer.parseInt(limit);
  }

  private static void refuse(@Nullable String problem) throws DestinationException {
    if (problem != null) {
      throw new DestinationException(problem, true);
    }
  }
}
