package io.tideline.source.reader;

import io.tideline.source.split.DdlBarrier;
import io.tideline.source.split.SnapshotId;
import io.tideline.source.split.TableSplit;
import io.tideline.source.transport.Messages;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** What a checkpoint takes from a reader's tables, in one visit to each. */
final class ReaderCheckpoint {
  final List<TableSplit> splits;

  private final List<DdlBarrier> barriers = new ArrayList<>();
  private final List<SnapshotId> wanted = new ArrayList<>();
  private long lowest;
  private long lowestMoved = Long.MAX_VALUE;

  ReaderCheckpoint(Collection<TableStream> tables, long schemaResolvedTs) {
    splits = new ArrayList<>(tables.size());
    // A table may be created just above the schema's resolved ts, so no position is higher.
    lowest = schemaResolvedTs;
    for (TableStream table : tables) {
      if (schemaResolvedTs != TidbSourceReader.NOT_STARTED) {
        take(table, table.checkpoint(schemaResolvedTs));
      }
      splits.add(table.split());
    }
  }

  Messages.ReaderCheckpointed report(
      List<SnapshotId> finished, Map<SnapshotId, Messages.Scanned> scanned) {
    return new Messages.ReaderCheckpointed(
        lowest, barriers, wanted, finished, scanned, lowestMoved == lowest);
  }

  private void take(TableStream table, long position) {
    lowest = Math.min(lowest, position);
    if (table.takeMoved()) {
      lowestMoved = Math.min(lowestMoved, position);
    }
    DdlBarrier barrier = table.barrier();
    if (barrier != null) {
      barriers.add(barrier);
    }
    SnapshotId snapshot = table.wantedSnapshot();
    if (snapshot != null) {
      wanted.add(snapshot);
    }
  }
}
