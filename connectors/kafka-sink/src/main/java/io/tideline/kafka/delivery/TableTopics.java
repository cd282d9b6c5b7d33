package io.tideline.kafka.delivery;

import io.tideline.core.destination.Upstream;
import io.tideline.kafka.route.TopicRoute;
import io.tideline.kafka.route.TopicRules;
import java.util.HashSet;
import java.util.Set;

/**
 * The topics that the dispatchers choose for the captured tables, which all need watermarks. They
 * come from the catalog: a quiet table sends nothing to learn from, and Kafka's own list would hold
 * other feeds' topics too.
 */
final class TableTopics {
  /**
   * A scan is followed by this many times its length of rest, so a large catalog is read rarely.
   */
  private static final int REST_FACTOR = 10;

  private final Upstream upstream;
  private final TopicRules rules;
  private Set<TopicRoute> current = Set.of();
  private long restUntil = System.nanoTime();

  TableTopics(Upstream upstream, TopicRules rules) {
    this.upstream = upstream;
    this.rules = rules;
  }

  /**
   * Blocks. The topic of a table that has gone is named once more, for a watermark past its drop.
   *
   * @param last whether this is the feed's last watermark, which no topic may miss
   */
  Set<TopicRoute> at(long ts, boolean last) {
    long start = System.nanoTime();
    if (!rules.namesTopics() || (!last && start - restUntil < 0)) {
      return current;
    }
    Set<TopicRoute> found = new HashSet<>(rules.routesOf(upstream.tablesAt(ts)));
    if (!found.containsAll(current)) {
      rules.routesOf(upstream.matchedAt(ts)).stream().filter(current::contains).forEach(found::add);
    }
    restUntil = start + (1 + REST_FACTOR) * (System.nanoTime() - start);
    Set<TopicRoute> due = new HashSet<>(current);
    due.addAll(found);
    current = found;
    return due;
  }
}
