package io.tideline.e2e.property;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.validate.Message;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/** The source's captured tables at every moment, and a consumer that rebuilds them from Kafka. */
public final class History {
  /** The rows by table name. A table without rows is left out. */
  private final NavigableMap<Long, Map<String, Set<Map<String, String>>>> states =
      new TreeMap<>(Map.of(0L, Map.of()));

  private final Set<Long> executed = new HashSet<>();

  void record(long ts, Map<String, Set<Map<String, String>>> tables) {
    states.put(ts, tables);
  }

  /** Replays the messages up to each watermark, and returns how many watermarks there were. */
  public int assertEveryWatermarkIsACut(List<Message> messages) {
    List<Message> byTs = new ArrayList<>(messages);
    byTs.sort(
        Comparator.comparingLong(Message::commitTs)
            .thenComparing(message -> message.kind() == Message.Kind.WATERMARK));
    Map<String, Set<Map<String, String>>> replica = new HashMap<>();
    executed.clear();
    int watermarks = 0;
    for (Message message : byTs) {
      if (message.kind() == Message.Kind.WATERMARK) {
        assertThat(replica)
            .as("at watermark %d", message.commitTs())
            .isEqualTo(at(message.commitTs()));
        watermarks++;
      } else {
        apply(message, replica);
      }
    }
    return watermarks;
  }

  /** Replays one partition as it lies, which takes each DDL to be in its place among all names. */
  public void assertLogOrderRebuildsTheEnd(List<Message> messages) {
    Map<String, Set<Map<String, String>>> replica = new HashMap<>();
    executed.clear();
    Map<String, Long> lastTsByName = new HashMap<>();
    for (Message message : messages) {
      if (message.kind() != Message.Kind.WATERMARK) {
        assertDatabaseOrder(message, lastTsByName);
        apply(message, replica);
      }
    }
    assertThat(replica).isEqualTo(states.lastEntry().getValue());
  }

  private static void assertDatabaseOrder(Message message, Map<String, Long> lastTsByName) {
    String database = message.database();
    boolean own = message.table().isEmpty();
    assertThat(message.commitTs())
        .as("%s among its database's DDL", message.raw())
        .isGreaterThanOrEqualTo(lastTsByName.getOrDefault(own ? database + ".*" : database, 0L));
    lastTsByName.merge(own ? database : database + ".*", message.commitTs(), Math::max);
  }

  private void apply(Message message, Map<String, Set<Map<String, String>>> replica) {
    if (message.kind() == Message.Kind.DDL) {
      execute(message, replica);
    } else {
      Set<Map<String, String>> rows =
          replica.computeIfAbsent(
              message.database() + "." + message.table(), name -> new HashSet<>());
      if (message.before() != null) {
        assertThat(rows.remove(message.before())).as("%s finds its row", message.raw()).isTrue();
      }
      Map<String, String> after = message.after();
      if (after != null) {
        assertThat(rows)
            .as("%s collides with none", message.raw())
            .noneMatch(
                row ->
                    row.get("id").equals(after.get("id"))
                        || row.get("code").equals(after.get("code")));
        rows.add(after);
      }
    }
    replica.values().removeIf(Set::isEmpty);
  }

  /**
   * Does to the replica what the statement did to the source, given that it finds the same rows.
   */
  private void execute(Message ddl, Map<String, Set<Map<String, String>>> replica) {
    // The further statements of a commit move no rows.
    if (!executed.add(ddl.commitTs())) {
      return;
    }
    Map<String, Set<Map<String, String>>> before = at(ddl.commitTs() - 1);
    Map<String, Set<Map<String, String>>> after = at(ddl.commitTs());
    Set<String> names = new HashSet<>(before.keySet());
    names.addAll(after.keySet());
    for (String name : names) {
      if (!before.getOrDefault(name, Set.of()).equals(after.getOrDefault(name, Set.of()))) {
        assertThat(replica.get(name))
            .as("%s ahead of %s", name, ddl.sql())
            .isEqualTo(before.get(name));
        replica.put(name, new HashSet<>(after.getOrDefault(name, Set.of())));
      }
    }
  }

  private Map<String, Set<Map<String, String>>> at(long ts) {
    return states.floorEntry(ts).getValue();
  }
}
