package io.tideline.kafka.delivery;

import io.tideline.core.destination.Upstream;
import io.tideline.kafka.format.Newcomers;
import io.tideline.kafka.route.TopicRoute;
import io.tideline.kafka.route.TopicRules;
import java.util.List;
import java.util.function.LongFunction;
import java.util.function.LongSupplier;

/**
 * Sends a new table to its spare topic if an earlier table's name gives the same topic name. That
 * the spare exists is the whole record of this, so every subtask and every later job finds it.
 */
public final class TopicGuard implements Newcomers {

  private final KafkaTopics topics;
  private final Upstream upstream;
  private final TopicRules rules;
  private final long epoch;
  private List<TopicRoute> recent = List.of();
  private long recentTs;

  public TopicGuard(KafkaTopics topics, Upstream upstream, TopicRules rules, long epoch) {
    this.epoch = epoch;
    this.topics = topics;
    this.upstream = upstream;
    this.rules = rules;
  }

  @Override
  public void admit(TopicRoute route, long commitTs) {
    if (recentTs < commitTs) {
      // One read of the catalog serves a whole backlog of DDL.
      recentTs = upstream.now();
      recent = routesAt(recentTs);
    }
    List<TopicRoute> rivals = recent.stream().filter(route::isRivalOf).toList();
    if (!rivals.isEmpty() && topics.anyLacksSpare(rivals)) {
      List<TopicRoute> earlier =
          earlierRivals(route, commitTs, this::routesAt, upstream::confirmed);
      if (!earlier.isEmpty() && topics.anyLacksSpare(earlier)) {
        topics.takeSpare(route, earlier.get(0));
      }
    }
  }

  @Override
  public boolean isAfterSubmission(long commitTs) {
    return commitTs > epoch;
  }

  private List<TopicRoute> routesAt(long ts) {
    return rules.routesOf(upstream.tablesAt(ts));
  }

  /** Those that a route must give way to, when a DDL names a table of it. */
  static List<TopicRoute> earlierRivals(
      TopicRoute route,
      long commitTs,
      LongFunction<List<TopicRoute>> routes,
      LongSupplier confirmed) {
    List<TopicRoute> then = routes.apply(commitTs);
    int place = then.indexOf(route);
    if (place < 0) {
      // A view, or a table that has left the feed.
      return List.of();
    }
    List<TopicRoute> rivals = then.stream().filter(route::isRivalOf).toList();
    if (!routes.apply(commitTs - 1).contains(route)) {
      return rivals;
    }
    // The route has another table, whose DDL may still be on its way through another subtask.
    List<TopicRoute> settled = routes.apply(Math.min(confirmed.getAsLong(), commitTs - 1));
    return settled.contains(route)
        ? List.of()
        : rivals.stream()
            .filter(rival -> settled.contains(rival) || then.indexOf(rival) < place)
            .toList();
  }
}
