package io.tideline.kafka.route;

import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.schema.TableInfo;
import io.tideline.codec.schema.TableName;
import io.tideline.core.rules.Dispatcher;
import io.tideline.core.rules.TableRules;
import io.tideline.core.settings.RawSetting;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Which topic each table goes to.
 *
 * @param main the URI's topic
 */
public record TopicRules(TableRules rules, String main) implements Serializable {
  /**
   * @throws IllegalArgumentException if a dispatcher's topic is no pattern
   */
  public TopicRules {
    for (Dispatcher dispatcher : rules.dispatchers()) {
      RawSetting topic = dispatcher.topic();
      if (topic != null && !TopicPattern.isValid(topic.value())) {
        throw topic.error(
            "is wrong: use A-Z a-z 0-9 . _ -, with {schema} and then {table} at most once each.");
      }
    }
  }

  /** The first dispatcher that matches decides, even if it names no topic. */
  public TopicRoute routeOf(TableName source) {
    Dispatcher dispatcher = source.table().isEmpty() ? null : rules.dispatcherOf(source);
    RawSetting topic = dispatcher == null ? null : dispatcher.topic();
    return topic == null
        ? TopicRoute.to(main)
        : new TopicPattern(topic.value()).routeFor(source.database(), source.table());
  }

  /** Each route once, in the order of the tables' ids. */
  public List<TopicRoute> routesOf(Collection<TableDefinition> tables) {
    SortedMap<Long, TopicRoute> byId = new TreeMap<>();
    for (TableDefinition table : tables) {
      TableInfo info = TableInfo.parse(table.json());
      byId.put(info.id(), routeOf(info.sourceName(table.database())));
    }
    return byId.values().stream().distinct().toList();
  }

  /** Whether a topic's name is made from a database's or a table's. */
  public boolean derivesTopics() {
    return rules.dispatchers().stream()
        .map(Dispatcher::topic)
        .anyMatch(topic -> topic != null && new TopicPattern(topic.value()).hasPlaceholder());
  }

  public boolean namesTopics() {
    return rules.dispatchers().stream().anyMatch(dispatcher -> dispatcher.topic() != null);
  }
}
