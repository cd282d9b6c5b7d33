package io.tideline.kafka.delivery;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.tideline.core.destination.DestinationException;
import io.tideline.kafka.config.ClientSettings;
import io.tideline.kafka.route.TopicRoute;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.TopicDescription;

/**
 * Which of the tables that exist at a start take their spare topics. No table leaves a topic that
 * has been written to, since its consumers would wait there in vain. Making a plan creates nothing.
 */
public final class TopicPlan {
  private final Set<TopicRoute> apart = new LinkedHashSet<>();
  private final List<String> warnings = new ArrayList<>();

  private TopicPlan() {}

  /** Every table goes by its topic's plain name. */
  public static TopicPlan plain() {
    return new TopicPlan();
  }

  /**
   * Asks Kafka only if names collide.
   *
   * @param routes with those first that should keep a contested name
   */
  public static TopicPlan of(ClientSettings client, Collection<TopicRoute> routes)
      throws DestinationException, InterruptedException {
    List<List<TopicRoute>> groups =
        routes.stream()
            .filter(TopicRoute::isDerived)
            .distinct()
            .collect(groupingBy(TopicRoute::likeness, LinkedHashMap::new, toList()))
            .values()
            .stream()
            .filter(group -> group.size() > 1)
            .toList();
    TopicPlan plan = new TopicPlan();
    if (groups.isEmpty()) {
      return plan;
    }
    return Brokers.call(
        client,
        client.dialTimeout(),
        brokers -> {
          for (List<TopicRoute> group : groups) {
            plan.settle(group, brokers);
          }
          return plan;
        });
  }

  public String topicOf(TopicRoute route) {
    return apart.contains(route) ? route.spare() : route.name();
  }

  public List<String> warnings() {
    return warnings;
  }

  /** The topics that must exist before the job runs. */
  public List<String> spares() {
    return apart.stream().map(TopicRoute::spare).toList();
  }

  private void settle(List<TopicRoute> group, Brokers brokers)
      throws ExecutionException, InterruptedException {
    List<TopicRoute> open = new ArrayList<>();
    for (TopicRoute route : group) {
      (brokers.shows(route.spare()) ? apart : open).add(route);
    }
    if (open.size() < 2) {
      return;
    }
    List<TopicRoute> staying = staying(open, brokers);
    TopicRoute holder = staying.get(0);
    if (staying.size() > 1) {
      warnings.add(
          "Topic %s is in use, and is where %s all go, so they share it; only a table that was created while the feed stood still gets its own. To part them, give each a dispatcher with a topic of its own."
              .formatted(
                  holder.name(), staying.stream().map(TopicRoute::owner).collect(joining(", "))));
    }
    open.removeAll(staying);
    for (TopicRoute route : open) {
      apart.add(route);
      warnings.add(
          "The topic name of %s collides with that of %s, so it goes to %s. To choose the name, give it a dispatcher of its own."
              .formatted(route.owner(), holder.owner(), route.spare()));
    }
  }

  private static List<TopicRoute> staying(List<TopicRoute> open, Brokers brokers)
      throws ExecutionException, InterruptedException {
    for (String name : open.stream().map(TopicRoute::name).distinct().toList()) {
      TopicDescription topic = brokers.shows(name) ? brokers.describe(name) : null;
      if (topic != null) {
        List<TopicRoute> named = open.stream().filter(route -> route.name().equals(name)).toList();
        return brokers.wasWrittenTo(topic) ? named : List.of(named.get(0));
      }
    }
    return List.of(open.get(0));
  }
}
