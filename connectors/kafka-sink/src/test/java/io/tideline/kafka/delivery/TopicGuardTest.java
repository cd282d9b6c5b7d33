package io.tideline.kafka.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.kafka.route.TopicRoute;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TopicGuardTest {
  /** The owners at each timestamp, one letter each, whose names all give one topic name. */
  private record History(List<String> owners) {
    List<TopicRoute> at(long ts) {
      return owners.get((int) ts).chars().mapToObj(c -> route(Character.toString(c))).toList();
    }
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "the later table gives way,                    a a ab,  b, 2, a",
    "the earlier does not though the feed is late, x a ab,  a, 1, ''",
    "an old table under a new name gives way,      a a ba,  b, 2, a",
    "a view is left alone,                         a a a,   v, 2, ''",
    "a new database's second table gives way too,  a ab ab, b, 2, a",
    "also after the first's table was truncated,   a ab ba, b, 2, a",
    "the first database's next table stays,        a ab ab, a, 2, ''",
    "even if both databases are new,               x ab ab, a, 2, ''",
    "databases that have shared a topic stay,      ab ab ab, b, 2, ''"
  })
  void whoGivesWay(String rule, String history, String owner, long commitTs, String rivals) {
    History catalog = new History(List.of(history.split(" ", -1)));

    assertThat(TopicGuard.earlierRivals(route(owner), commitTs, catalog::at, () -> 0))
        .as(rule)
        .isEqualTo(rivals.isEmpty() ? List.of() : List.of(route(rivals)));
  }

  private static TopicRoute route(String owner) {
    return new TopicRoute("__", owner);
  }
}
