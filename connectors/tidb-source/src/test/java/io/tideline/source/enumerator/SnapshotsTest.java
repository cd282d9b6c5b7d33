package io.tideline.source.enumerator;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.key.Handles;
import io.tideline.codec.key.RecordKeys;
import io.tideline.source.split.KeySpans;
import io.tideline.source.split.Need;
import io.tideline.source.split.SnapshotId;
import io.tideline.source.split.TableSplit;
import io.tideline.source.transport.Messages;
import io.tideline.source.transport.Transport;
import io.tideline.tikv.KeyRange;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.junit.jupiter.api.Test;

class SnapshotsTest {
  private static final int READERS = 3;
  private static final long RATE = 600;
  private static final long SLICE_MILLIS = 1000;

  private final List<SourceEvent> sent = new ArrayList<>();
  private final Map<SnapshotId, TableDefinition> tables = new HashMap<>();
  private final Map<TableDefinition, Integer> regionCounts = new HashMap<>();
  private long millis;
  private boolean mayEndEarly = true;
  private final Snapshots snapshots =
      new Snapshots(
          new Readers(new Transport.ToReaders(context())),
          new Host(),
          RATE,
          Duration.ofMillis(SLICE_MILLIS),
          Long.MAX_VALUE,
          () -> Instant.ofEpochMilli(millis));

  @Test
  void theRateIsDividedAmongTheReadersThatStillScan() {
    SnapshotId big = begin("big", READERS, 2);
    SnapshotId small = begin("small", 1, 2);
    // Reader 1 has the small table too.
    report(1, big, 1, 0);
    report(2, big, 1, 0);
    report(1, small, 1, 0);
    snapshots.setRate(2 * RATE);

    assertThat(sent(Messages.Rate.class).stream().map(rate -> rate.share().cap()).distinct())
        .containsExactly(200.0, 300.0, 600.0, 1200.0);
  }

  @Test
  void aLargeTableIsDealtOutAsItIsRead() {
    SnapshotId id = begin("big", 100, 2);
    assertThat(dealt()).isEqualTo(12);

    report(0, id, 4, 0);
    assertThat(dealt()).isEqualTo(4 + 48);
    assertThat(last().unread().ranges()).hasSize(1);
  }

  @Test
  void aSliceThatIsCutEndsOnlyOnceACheckpointHoldsTheCut() {
    SnapshotId id = begin("t", 1, 2);
    millis = SLICE_MILLIS;
    report(0, null, 0, 0);
    assertThat(sent(Messages.TimeUp.class)).as("before any row is read").isEmpty();

    report(1, id, 0, 0);
    assertThat(sent(Messages.TimeUp.class)).hasSize(1);
    KeySpans rest = KeySpans.of(List.of(regions(1).get(0)));
    snapshots.onGivenBack(1, new Messages.GivenBack(id, rest));
    report(1, id, 0, 1);
    assertThat(last().phase()).isEqualTo(TableSplit.Snapshot.RUNNING);

    reportAllDealt(id);
    assertThat(last())
        .isEqualTo(new Messages.SnapshotMoved(id, TableSplit.Snapshot.DONE, rest, true));
  }

  @Test
  void aSliceThatNoOtherCouldFollowGoesOnPastItsTime() {
    mayEndEarly = false;
    SnapshotId id = begin("t", 100, 2);
    millis = 10 * SLICE_MILLIS;
    report(0, id, 4, 0);

    assertThat(sent(Messages.TimeUp.class)).isEmpty();
    assertThat(dealt()).isGreaterThan(12);
  }

  @Test
  void aTableThatFindsNoRoomLetsGoAfterASlicesTime() {
    begin("wide", 1, 5 << 20);
    SnapshotId waiting = begin("waiting", 1, 2);
    report(0, null, 0, 0);
    assertThat(last().id()).isNotEqualTo(waiting);

    millis = SLICE_MILLIS;
    report(0, null, 0, 0);
    reportAllDealt(waiting);
    assertThat(last())
        .isEqualTo(
            new Messages.SnapshotMoved(
                waiting, TableSplit.Snapshot.DONE, KeySpans.of(regions(1)), true));
    assertThat(dealt()).isEqualTo(1);
  }

  private SnapshotId begin(String name, int regions, int definitionBytes) {
    SnapshotId id = new SnapshotId(name, 1);
    tables.put(id, new TableDefinition("shop", new byte[definitionBytes], List.of(7L)));
    regionCounts.put(tables.get(id), regions);
    snapshots.onNeed(new Need.Rows(id, null));
    return id;
  }

  private void report(int subtask, SnapshotId id, int regions, int givenBack) {
    report(
        subtask,
        id == null ? Map.of() : Map.of(id, new Messages.Scanned(1, regions, givenBack)),
        List.of());
  }

  private void reportAllDealt(SnapshotId id) {
    report(2, Map.of(), List.of(id));
  }

  private void report(
      int subtask, Map<SnapshotId, Messages.Scanned> scanned, List<SnapshotId> allDealt) {
    snapshots.onReport(
        subtask,
        new Messages.ReaderCheckpointed(
            0, List.of(), new Messages.Loads(allDealt, List.of(), false, null), scanned, false));
  }

  private int dealt() {
    return sent(Messages.Dealt.class).stream().mapToInt(one -> one.share().ranges().size()).sum();
  }

  private Messages.SnapshotMoved last() {
    return sent(Messages.SnapshotMoved.class).stream()
        .reduce((earlier, later) -> later)
        .orElseThrow();
  }

  private <T> List<T> sent(Class<T> type) {
    return sent.stream().filter(type::isInstance).map(type::cast).toList();
  }

  private static List<KeyRange> regions(int count) {
    return IntStream.range(0, count)
        .mapToObj(
            i ->
                KeyRange.of(
                    i == 0 ? RecordKeys.start(7) : new Handles(i, i).start(7),
                    i == count - 1 ? RecordKeys.end(7) : new Handles(i, i).end(7)))
        .toList();
  }

  private SplitEnumeratorContext<?> context() {
    return (SplitEnumeratorContext<?>)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {SplitEnumeratorContext.class},
            (proxy, method, arguments) ->
                method.getName().equals("currentParallelism")
                    ? (Object) READERS
                    : sent.add((SourceEvent) arguments[1]));
  }

  private final class Host implements Snapshots.Host {
    @Override
    public TableDefinition definitionOf(SnapshotId id) {
      return tables.get(id);
    }

    @Override
    public boolean mayEndEarly(SnapshotId id) {
      return mayEndEarly;
    }

    @Override
    public void findRegions(TableDefinition table, Consumer<List<KeyRange>> answer) {
      answer.accept(regions(regionCounts.get(table)));
    }

    @Override
    public void onStep() {}
  }
}
