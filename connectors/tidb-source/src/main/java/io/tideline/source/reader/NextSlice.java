package io.tideline.source.reader;

import io.tideline.codec.catalog.DdlType;
import io.tideline.codec.catalog.SchemaChange;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.source.split.KeySpans;
import io.tideline.source.split.Need;
import io.tideline.source.split.Owed;
import io.tideline.source.split.ScheduledChange;
import io.tideline.source.split.SnapshotPoint;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decides where one name's next slice begins, and asks the enumerator for what that takes. */
final class NextSlice {
  static final long NONE = Long.MAX_VALUE;

  /** The other statements that take physical ids from a table move the rows to new ones. */
  private static final Set<DdlType> DISCARDING =
      Set.of(DdlType.TRUNCATE_TABLE, DdlType.TRUNCATE_PARTITION, DdlType.DROP_PARTITION);

  private final long endTs;
  private long turnTs = NONE;

  /** Null while the enumerator has no need of this name on record. */
  private @Nullable Need asked;

  NextSlice(long endTs) {
    this.endTs = endTs;
  }

  /**
   * The ts that the name's changes may go up to before its next slice. That is its turn, unless the
   * feed ends earlier, the table is cut, or a change moves owed rows. All of them are then read
   * just before.
   */
  long after(@Nullable Owed owed, @Nullable ScheduledChange next) {
    if (owed == null) {
      return NONE;
    }
    long last =
        next != null && (next.keys() != null || movesRows(next.change(), owed))
            ? Math.min(endTs, next.ts())
            : endTs;
    return Math.min(turnTs, SnapshotPoint.at(last).completeThrough());
  }

  /** A turn that comes after the name has stopped waiting for one is void. */
  void onTurn(long ts, long releasedTs) {
    if (asked instanceof Need.Turn && ts >= releasedTs) {
      turnTs = ts;
    } else if (asked instanceof Need.Turn) {
      asked = null;
    }
  }

  /** The enumerator forgets a name's need with the end of its slice. */
  void onSliceEnd() {
    asked = null;
    turnTs = NONE;
  }

  /** Returns the name's present need, if the enumerator has yet to hear of it. */
  @Nullable Need ask(Need need) {
    if (need instanceof Need.Nothing ? asked == null : need.equals(asked)) {
      return null;
    }
    turnTs = NONE;
    asked = need instanceof Need.Nothing ? null : need;
    return need;
  }

  /** Repartitioning moves rows without events, and no key range says where they have gone. */
  private static boolean movesRows(SchemaChange change, Owed owed) {
    TableDefinition table = change.definition();
    return table != null
        && !change.joint()
        && !change.bringsRows()
        && (change.ddl() == null || !DISCARDING.contains(change.ddl().type()))
        && !owed.unread().minus(KeySpans.rowsOf(table)).isEmpty();
  }
}
