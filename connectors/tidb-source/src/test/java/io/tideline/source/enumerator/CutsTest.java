package io.tideline.source.enumerator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.tideline.codec.catalog.SchemaChange;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.schema.Names;
import io.tideline.source.split.DdlBarrier;
import io.tideline.source.split.KeySpans;
import io.tideline.source.split.ScheduledChange;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CutsTest {
  private static final String TABLE = "`db`.`t`";
  private static final String RANGE = Names.range(TABLE, "1");
  private static final TableDefinition DEFINITION =
      new TableDefinition(
          "db",
          """
          {"name": {"O": "t"}, "pk_is_handle": true,
           "cols": [{"id": 1, "name": {"O": "id"}, "state": 5, "type": {"Tp": 8, "Flag": 3}}]}
          """
              .getBytes(UTF_8),
          List.of(1L));

  @Test
  void aStepWithoutAStatementStillLiesBetweenTheRangesRows() {
    Cuts cuts = new Cuts(Map.of(RANGE, KeySpans.rowsOf(DEFINITION)));
    cuts.apply(List.of(stepAt(1)));

    assertThat(cuts.apply(List.of(stepAt(5))))
        .extracting(next -> next.change().name(), ScheduledChange::after)
        .containsExactly(
            tuple(TABLE, List.of(new DdlBarrier(RANGE, 5, false))),
            tuple(RANGE, List.of(new DdlBarrier(TABLE, 5, true))));
  }

  private static ScheduledChange stepAt(long ts) {
    return new ScheduledChange(new SchemaChange(TABLE, ts, DEFINITION, null), List.of());
  }
}
