package io.tideline.kafka.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.codec.catalog.Ddl;
import io.tideline.codec.catalog.SchemaChange;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.schema.TableInfo;
import io.tideline.core.delivery.ChangeBatch;
import io.tideline.core.delivery.TableSchema;
import io.tideline.kafka.config.BootstrapSettings;
import io.tideline.state.Position;
import io.tideline.state.RowBlock;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

/** In what is sent, a number is a bootstrap with that schema version, and {@code r} a row. */
class BootstrapsTest {
  private static final KafkaMessage ROW = new KafkaMessage("r", 0, null, null);
  private static final Ddl DDL = new Ddl(5, "d", "t", "ALTER");

  private final StringBuilder sent = new StringBuilder();
  private Duration clock = Duration.ZERO;
  private Bootstraps bootstraps = bootstraps(true, false);

  @Test
  void aSchemaPrecedesTheFirstRowAndIsRepeatedByCountAndByTime() {
    change(0, 1, null, false);
    rows(1, 7, false);
    assertThat(checkpointAfter(9)).isEqualTo("1rrr1rrr1r");
    assertThat(checkpointAfter(1)).isEqualTo("1");
    clock = clock.plusSeconds(10);
    rows(1, 1, false);
    assertThat(checkpointAfter(0)).isEqualTo("1r");
    assertThat(checkpointAfter(10)).isEqualTo("1");
    assertThat(checkpointAfter(10)).isEqualTo("1");
    assertThat(checkpointAfter(1800)).isEmpty();
    rows(1, 1, false);
    bootstraps.beforeEnd(this::note);
    assertThat(sent).hasToString("1r1");
  }

  @Test
  void aSchemaFollowsItsLastRowsAndIsNeverRepeatedOnceReplaced() {
    rows(1, 1, false);
    change(1, 2, null, false);
    change(2, 3, DDL, true);
    assertThat(checkpointAfter(10)).isEqualTo("1r13");
    rows(3, 1, false);
    change(3, 0, DDL, false);
    assertThat(checkpointAfter(10)).isEqualTo("r3");
  }

  @Test
  void existingRowsAreFollowedAtEachCheckpointAndThenForgotten() {
    rows(1, 2, true);
    assertThat(checkpointAfter(0)).isEqualTo("1rr1");
    rows(1, 1, true);
    assertThat(checkpointAfter(0)).isEqualTo("r1");
    assertThat(checkpointAfter(10)).isEmpty();
  }

  @Test
  void aRestoredWriterFollowsTheRowsThatAnEarlierOneMayHaveSent() {
    bootstraps.markRestored(() -> List.of(table(9)));
    change(1, 2, null, false);
    rows(2, 1, false);
    assertThat(checkpointAfter(0)).isEqualTo("12r");
  }

  @Test
  void everyTableCanGetOneAtEachStart() {
    bootstraps = bootstraps(true, true);
    change(0, 1, null, false);
    rows(1, 1, false);
    assertThat(checkpointAfter(0)).isEqualTo("1r");
    bootstraps = bootstraps(true, true);
    bootstraps.markRestored(() -> List.of(table(1), table(2)));
    assertThat(checkpointAfter(0)).isEqualTo("12");
    assertThat(checkpointAfter(10)).isEmpty();
  }

  @Test
  void turnedOffTheyBringOnlyTheSchemasThatNoDdlDoes() {
    bootstraps = bootstraps(false, false);
    change(0, 1, null, false);
    rows(1, 4, false);
    change(1, 2, null, false);
    change(2, 3, DDL, true);
    rows(3, 1, false);
    assertThat(checkpointAfter(10)).isEqualTo("rrrrr");
    change(3, 4, null, false);
    rows(4, 4, false);
    change(4, 5, DDL, false);
    change(5, 5, null, false);
    assertThat(checkpointAfter(0)).isEqualTo("4rrrr5");
    rows(5, 4, true);
    assertThat(checkpointAfter(10)).isEqualTo("5rrrr");
  }

  private void note(KafkaMessage message) {
    sent.append(message.topic());
  }

  private Bootstraps bootstraps(boolean enabled, boolean atStart) {
    return new Bootstraps(
        new BootstrapSettings(enabled, Duration.ofSeconds(10), 3, true, atStart),
        (table, unused) -> sent.append(TableInfo.parse(table.json()).updateTs()),
        () -> clock.toNanos());
  }

  /** Returns all that was sent since the last one. */
  private String checkpointAfter(int seconds) {
    clock = clock.plusSeconds(seconds);
    bootstraps.beforeCheckpoint(this::note);
    String all = sent.toString();
    sent.setLength(0);
    return all;
  }

  private void rows(int version, int count, boolean existing) {
    Collections.nCopies(count, ROW)
        .forEach(bootstraps.amongRows(batch(version, existing), this::note));
  }

  /** The version 0 stands for no table. */
  private void change(int from, int to, Ddl ddl, boolean described) {
    ChangeBatch batch = batch(from, false);
    bootstraps.beforeChange(batch, this::note);
    bootstraps.afterChange(
        batch, new SchemaChange("t", to, to == 0 ? null : table(to), ddl), described, this::note);
  }

  private static ChangeBatch batch(int version, boolean existing) {
    return new ChangeBatch(
        "t",
        Position.NONE,
        version == 0 ? null : new TableSchema(version, table(version)),
        RowBlock.EMPTY,
        existing,
        null,
        0);
  }

  private static TableDefinition table(int version) {
    return new TableDefinition(
        "d", ("{\"name\":\"t\",\"update_timestamp\":" + version + "}").getBytes(UTF_8), List.of());
  }
}
