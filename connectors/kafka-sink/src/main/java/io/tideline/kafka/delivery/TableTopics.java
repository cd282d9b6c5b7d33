package io.tideline.kafka.delivery;

import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.schema.Names;
import io.tideline.codec.schema.TableInfo;
import io.tideline.core.destination.Upstream;
import io.tideline.kafka.route.TopicRoute;
import io.tideline.kafka.route.TopicRules;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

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
  private Map<String, Set<TopicRoute>> loading = Map.of();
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

  /**
   * The topics that carry some names, which have their tables between two timestamps. Null if that
   * may be any topic. Blocks.
   */
  @Nullable Set<TopicRoute> ofLoading(List<String> names, long fromTs, long toTs) {
    if (names.isEmpty() || !rules.namesTopics()) {
      return names.isEmpty() ? Set.of() : null;
    }
    if (!loading.keySet().containsAll(names)) {
      Map<String, Set<TopicRoute>> found = new HashMap<>();
      for (long ts : List.of(fromTs, toTs)) {
        for (TableDefinition table : upstream.tablesAt(ts)) {
          TableInfo info = TableInfo.parse(table.json());
          String name = Names.key(table.database(), info.name());
          if (names.contains(name)) {
            found
                .computeIfAbsent(name, unused -> new HashSet<>())
                .add(rules.routeOf(info.sourceName(table.database())));
          }
        }
      }
      loading = found;
    }
    Set<TopicRoute> routes = new HashSet<>();
    names.forEach(name -> routes.addAll(loading.getOrDefault(name, Set.of())));
    return loading.keySet().containsAll(names) ? routes : null;
  }
}
