package io.tideline.e2e.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.e2e.Checkout;
import io.tideline.e2e.Feed;
import io.tideline.e2e.LocalStack;
import io.tideline.e2e.recording.Player;
import io.tideline.e2e.recording.Recording;
import io.tideline.ledger.CommittedChange;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.flink.util.IOUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/**
 * Feeds each target from the bytes that a real cluster once sent, and expects what SELECT gave
 * there.
 */
@Tag("mysql")
@Tag("long")
@ExtendWith(LocalStack.Resolver.class)
class RecordedRowsIT {
  private static final Path RECORDINGS =
      Checkout.ROOT.resolve("integration-tests/recordings/pd-8.5.6_tidb-8.5.3_tikv-8.5.7");

  /** Those without DDL that changes rows, so that their changes add up to the tables' last rows. */
  static final List<String> NAMES = List.of("types", "shapes", "unique-keys", "defaults");

  private static final List<TargetServer> TARGETS = new ArrayList<>();

  @ParameterizedTest
  @FieldSource("NAMES")
  void eachTargetEndsUpWithWhatSelectGave(String name, LocalStack stack) throws Exception {
    List<String> problems = new ArrayList<>();
    for (TargetServer target : TARGETS) {
      // A tape counts the times that it has been asked, so each feed needs its own.
      Recording recording = Recording.load(RECORDINGS.resolve(name + ".jsonl"));
      Recording.Label label = recording.label();
      try (Player servers = new Player(recording.tape());
          Feed feed = new Feed(stack, servers.address());
          Selected copy = new Selected(target.connect())) {
        feed.config(
                "force-replicate = %s\nfilter.rules = ['%s*.*', '!*.tmp_*']"
                    .formatted(!label.rebuilt(), label.database()))
            .sinkUri(target.sinkUri())
            .from(label.startTs())
            .flags(label.existingRows() ? "--startup=initial" : "--startup=latest")
            .flink("restart-strategy.type", "none")
            .start(2);
        target.awaitConfirmed(feed, label.endTs());
        Map<String, List<Map<String, String>>> tables = lastRows(recording, feed.owedAfter());
        assertThat(tables).isNotEmpty();
        for (var table : tables.entrySet()) {
          problems.addAll(
              Selected.differences(
                  target + " " + table.getKey(),
                  copy.cellsOf(table.getKey(), table.getValue()),
                  copy.cells(table.getKey(), false)));
        }
      } finally {
        target.dropDatabases(label.database());
      }
    }
    assertThat(problems).isEmpty();
  }

  @BeforeAll
  static void startTargets() throws Exception {
    for (String name : TargetServer.names()) {
      TARGETS.add(new TargetServer(name));
    }
  }

  @AfterAll
  static void stopTargets() throws Exception {
    IOUtils.closeAll(TARGETS);
  }

  private static Map<String, List<Map<String, String>>> lastRows(Recording recording, long after) {
    List<CommittedChange> changes =
        recording.ledger().changes().stream().filter(change -> change.commitTs() > after).toList();
    Map<String, List<Map<String, String>>> tables = new TreeMap<>();
    Function<CommittedChange, List<Map<String, String>>> rowsOf =
        change ->
            tables.computeIfAbsent(
                "`" + change.database() + "`.`" + change.table() + "`",
                unused -> new ArrayList<>());
    changes.stream()
        .filter(change -> change.after() != null)
        .forEach(change -> rowsOf.apply(change).add(change.after()));
    changes.stream()
        .filter(change -> change.before() != null)
        .forEach(change -> rowsOf.apply(change).remove(change.before()));
    return tables;
  }
}
