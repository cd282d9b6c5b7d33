package io.tideline.source.reader;

import io.tideline.core.destination.Coverage;
import io.tideline.source.split.DdlBarrier;
import io.tideline.source.split.Handover;
import io.tideline.source.split.SnapshotId;
import io.tideline.source.split.TableSplit;
import io.tideline.source.transport.Messages;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** What a checkpoint takes from a reader's tables, in one visit to each. */
final class ReaderCheckpoint {
  /** The names travel with each move of the global checkpoint, to every reader. */
  private static final int MOST_LISTED = 64;

  final List<TableSplit> splits;

  private final List<DdlBarrier> barriers = new ArrayList<>();
  private final List<SnapshotId> allDealt = new ArrayList<>();
  private final List<Handover> handovers = new ArrayList<>();
  private final List<String> loading = new ArrayList<>();
  private long lowest;
  private long lowestOfOthers;
  private long lowestMoved = Long.MAX_VALUE;
  private long wholeFrom;
  private boolean partial;

  ReaderCheckpoint(Collection<TableStream> tables, long schemaResolvedTs) {
    splits = new ArrayList<>(tables.size());
    // A table may be created just above the schema's resolved ts, so no position is higher.
    lowest = schemaResolvedTs;
    lowestOfOthers = schemaResolvedTs;
    for (TableStream table : tables) {
      if (schemaResolvedTs != TidbSourceReader.NOT_STARTED) {
        take(table, table.checkpoint(schemaResolvedTs));
      }
      splits.add(table.split());
    }
  }

  Messages.ReaderCheckpointed report(Map<SnapshotId, Messages.Scanned> scanned) {
    Coverage coverage =
        new Coverage(wholeFrom, lowestOfOthers, loading.size() > MOST_LISTED ? null : loading);
    return new Messages.ReaderCheckpointed(
        lowest,
        barriers,
        new Messages.Loads(allDealt, handovers, partial, coverage),
        scanned,
        lowestMoved == lowest);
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
    TableSplit split = table.split();
    if (table.isLoading()) {
      loading.add(split.name());
      partial |= split.load().isPartial();
    } else {
      lowestOfOthers = Math.min(lowestOfOthers, position);
    }
    if (split.snapshot() == TableSplit.Snapshot.RUNNING && split.load().isAllDealt()) {
      allDealt.add(new SnapshotId(split.name(), split.snapshotPoint()));
    }
    wholeFrom = Math.max(wholeFrom, split.load().wholeFrom());
    handovers.addAll(split.load().handovers());
  }
}
