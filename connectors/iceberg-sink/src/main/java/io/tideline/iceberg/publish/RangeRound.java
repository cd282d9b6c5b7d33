package io.tideline.iceberg.publish;

import io.tideline.iceberg.backlog.Backlog;
import io.tideline.iceberg.backlog.Cursor;
import io.tideline.iceberg.backlog.Entry;
import io.tideline.iceberg.backlog.Extent;
import io.tideline.iceberg.backlog.Head;
import io.tideline.iceberg.backlog.Part;
import io.tideline.state.RowCursor;
import java.nio.file.Path;
import java.util.NavigableSet;
import java.util.Objects;
import org.apache.iceberg.ContentFileParser;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * Writes what one key range's backlog holds, a {@link Part} for each cut point. It commits nothing,
 * and reads the table only for its columns, its place and its {@link Stamp}.
 */
public final class RangeRound {
  /** The range's {@link Backlog}, from another thread. */
  public interface Access extends Cursor.Pages {
    /** Forgets entries and hands their part on in one step, so a checkpoint has each row once. */
    void advance(Head next, long to, long freed, @Nullable Part part) throws Exception;
  }

  private final Context context;
  private final Path scratch;
  private final Access backlog;
  private final NavigableSet<Long> cutPoints;
  private final Cursor cursor;
  private Head head;
  private long freed;

  /**
   * @param scratch a local directory
   * @param cutPoints the backlog has every entry up to the last of them
   */
  public RangeRound(
      Context context, Path scratch, Access backlog, Extent extent, NavigableSet<Long> cutPoints) {
    this.context = context;
    this.scratch = scratch;
    this.backlog = backlog;
    this.cutPoints = cutPoints;
    head = extent.head();
    cursor = new Cursor(backlog, extent.first(), extent.end());
  }

  /** Returns false if the table does not have the range's last schema change yet. */
  public boolean run() throws Exception {
    for (Entry entry = cursor.entry(); entry != null; entry = cursor.entry()) {
      if (!(entry instanceof Entry.Rows rows)) {
        cursor.pass();
        advance(
            entry instanceof Entry.Change change
                ? new Head(change.table(), change.ts(), change.ts(), null)
                : Head.NONE,
            null);
        continue;
      }
      RowCursor first = rows.rows().cursor();
      while (first.commitTs() <= head.published()) {
        first.advance();
      }
      advance(head.publishedAt(first.commitTs() - 1), null);
      Long cutPoint = cutPoints.ceiling(first.commitTs());
      if (cutPoint == null) {
        return true;
      }
      if (!write(first.commitTs(), cutPoint)) {
        return false;
      }
    }
    return true;
  }

  private boolean write(long firstTs, long cutPoint) throws Exception {
    long begunMillis = System.currentTimeMillis();
    TableVersion version = new TableVersion(context, Objects.requireNonNull(head.table()));
    Target target = Target.find(context, version.id);
    if (target == null || !target.stamp().hasChangeAt(head.tagged())) {
      return false;
    }
    if (target.stamp().ts() >= firstTs) {
      skipUpTo(target.stamp().ts());
      return true;
    }
    target.checkColumns(version);
    Cursor ahead = cursor.fork();
    Window window = Window.planAll(ahead, firstTs - 1, cutPoint, context.memory(), scratch);
    // Every range has the same schema changes, so each is a cut point too.
    Entry next = ahead.entry();
    long cutTs =
        next == null || next instanceof Entry.Rows ? cutPoint : Math.min(cutPoint, next.follows());
    Table table = target.draft(target.stamp(), base -> base);
    PartitionSpec global = PartitionSpec.unpartitioned();
    NetEffect files = NetEffect.write(context, table, global, version, window, cursor);
    advance(
        head.publishedAt(cutTs),
        new Part(
            cutTs,
            firstTs,
            window.ts(),
            begunMillis,
            files.rows().stream()
                .map(file -> ContentFileParser.toJson(file, table.spec()))
                .toList(),
            files.deletes().stream().map(file -> ContentFileParser.toJson(file, global)).toList()));
    return true;
  }

  /** An earlier attempt has published these rows. */
  private void skipUpTo(long ts) throws Exception {
    while (cursor.entry() instanceof Entry.Rows rows && rows.rows().last().commitTs() <= ts) {
      cursor.pass();
    }
    advance(cursor.entry() instanceof Entry.Rows ? head.publishedAt(ts) : head, null);
  }

  private void advance(Head next, @Nullable Part part) throws Exception {
    head = next;
    backlog.advance(next, cursor.number(), cursor.passedBytes() - freed, part);
    freed = cursor.passedBytes();
  }
}
