package io.tideline.source.enumerator;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.codec.catalog.TableDefinition;
import io.tideline.source.split.SnapshotId;
import io.tideline.source.split.SnapshotShare;
import io.tideline.source.split.TableRanges;
import io.tideline.source.transport.Messages;
import io.tideline.source.transport.Transport;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.junit.jupiter.api.Test;

class SnapshotsTest {
  private static final int READERS = 3;

  /** What reader 0 has been told. */
  private final List<Integer> scanners = new ArrayList<>();

  private final Snapshots snapshots =
      new Snapshots(new Readers(new Transport.ToReaders(context())));

  @Test
  void theRateIsDividedAmongTheReadersThatStillScan() {
    SnapshotId big = begin("big", READERS);
    SnapshotId small = begin("small", 1);
    assertThat(scanners).containsExactly(3);

    // Reader 1 has the small table too.
    snapshots.onFinished(1, big);
    snapshots.onFinished(2, big);
    snapshots.onFinished(2, big);
    assertThat(scanners).containsExactly(3, 2);

    snapshots.onFinished(1, small);
    snapshots.onFinished(0, big);
    begin("later", 2);
    assertThat(scanners).containsExactly(3, 2, 1, 2);
  }

  private SnapshotId begin(String name, int regions) {
    SnapshotId id = new SnapshotId(name, 1);
    TableDefinition table = new TableDefinition("shop", new byte[] {'{', '}'}, List.of(7L));
    snapshots.admit(id, table);
    snapshots.begin(
        new SnapshotShare(id, table, Collections.nCopies(regions, TableRanges.rowsOf(7))));
    return id;
  }

  private SplitEnumeratorContext<?> context() {
    return (SplitEnumeratorContext<?>)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {SplitEnumeratorContext.class},
            (proxy, method, arguments) ->
                switch (method.getName()) {
                  case "currentParallelism" -> READERS;
                  case "registeredReaders" -> Map.of(0, "", 1, "", 2, "");
                  default -> {
                    if (arguments[0].equals(0) && arguments[1] instanceof Messages.Scanners told) {
                      scanners.add(told.count());
                    }
                    yield null;
                  }
                });
  }
}
