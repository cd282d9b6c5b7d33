package io.tideline.source.enumerator;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.codec.catalog.Ddl;
import io.tideline.codec.catalog.SchemaChange;
import io.tideline.source.split.DdlBarrier;
import java.util.List;
import org.junit.jupiter.api.Test;

class DdlOrderTest {
  private static final String PLAN = "`shop`.`plan`";
  private static final String COPY = "`archive`.`copy`";

  private final DdlOrder order = new DdlOrder();

  @Test
  void aDdlThatReadsATableComesBetweenThatTablesDdl() {
    assertThat(waitsOf(ddl(PLAN, 10))).isEmpty();
    assertThat(waitsOf(ddl(COPY, 20, PLAN))).containsExactly(new DdlBarrier(PLAN, 10, true));
    assertThat(waitsOf(ddl(PLAN, 30))).containsExactly(new DdlBarrier(COPY, 20, true));
    assertThat(waitsOf(ddl(PLAN, 40))).isEmpty();
  }

  @Test
  void nothingWaitsForWhatTheGlobalCheckpointHasPassed() {
    SchemaChange copy = ddl(COPY, 20, PLAN);
    waitsOf(copy);
    order.forget(copy);

    assertThat(waitsOf(ddl(PLAN, 30))).isEmpty();
  }

  @Test
  void aTableThatPointsAtItselfDoesNotWaitForItself() {
    waitsOf(ddl(PLAN, 10, PLAN));

    assertThat(waitsOf(ddl(PLAN, 20, PLAN))).isEmpty();
  }

  private List<DdlBarrier> waitsOf(SchemaChange change) {
    return order.schedule(List.of(change)).get(0).after();
  }

  private static SchemaChange ddl(String name, long ts, String... reads) {
    return new SchemaChange(name, ts, null, new Ddl(0, "", "", ""), false, false, List.of(reads));
  }
}
