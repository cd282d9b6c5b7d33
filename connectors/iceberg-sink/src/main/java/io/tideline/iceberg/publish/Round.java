package io.tideline.iceberg.publish;

import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.schema.TableInfo;
import io.tideline.core.Failures;
import io.tideline.core.destination.Confirmation;
import io.tideline.iceberg.backlog.Cursor;
import io.tideline.iceberg.backlog.Entry;
import io.tideline.iceberg.backlog.Extent;
import io.tideline.iceberg.backlog.Head;
import io.tideline.iceberg.backlog.Part;
import io.tideline.iceberg.backlog.RangeWork;
import io.tideline.iceberg.config.IcebergSettings;
import io.tideline.iceberg.config.Lake;
import io.tideline.iceberg.config.Marks;
import io.tideline.state.RowCursor;
import io.tideline.tikv.Tso;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.hadoop.HadoopCatalog;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Publishes what one table name's backlog holds when the round begins, in order and as far as it is
 * whole. Each step first reads the table's {@link Stamp}, and skips what the table already has.
 */
public final class Round {
  /** A load is staged in parts of about this size, several at a time if it is behind. */
  public static final long PART_BYTES = 128 << 20;

  public static final int MOST_PARTS = 4;

  private static final Duration TURN = Duration.ofSeconds(1);
  private static final Logger LOG = LoggerFactory.getLogger(Round.class);

  /** The name's {@link Backlog}, from another thread. */
  public interface Access extends Cursor.Pages {
    void advance(Head next, long to, long freed, List<String> stagedFiles) throws Exception;

    List<String> stagedFiles() throws Exception;

    void forget(List<Part> published) throws Exception;
  }

  /** Why a round has ended. */
  public enum Outcome {
    /** All that is whole is published. */
    DONE,
    /** Another writer was faster, or another name has not handed its table over yet. */
    TRY_AGAIN,
    /**
     * The next step takes the table from the name. It waits until a completed checkpoint has it at
     * the front, since a restore could not tell which earlier steps a missing table has had.
     */
    NEEDS_CHECKPOINT
  }

  private final Context context;
  private final Access backlog;
  private final Extent extent;
  private final long quietThrough;
  private final long mayRemoveThrough;
  private final long beganMillis = System.currentTimeMillis();
  private RangeWork ranges;
  private Head head;
  private Cursor cursor;
  private long freed;
  private @Nullable TableVersion version;
  private @Nullable Target target;

  /** Whether upkeep has yet to hear of a commit. */
  private boolean committed;

  /**
   * @param quietThrough if the backlog ends with no transaction open, the name has no other change
   *     up to this commit ts
   * @param mayRemoveThrough the number of the last entry that may take the table from the name
   */
  public Round(
      Context context,
      Access backlog,
      Extent extent,
      RangeWork ranges,
      long quietThrough,
      long mayRemoveThrough) {
    this.ranges = ranges;
    this.context = context;
    this.backlog = backlog;
    this.extent = extent;
    this.quietThrough = quietThrough;
    this.mayRemoveThrough = mayRemoveThrough;
    head = extent.head();
    cursor = new Cursor(backlog, extent.first(), extent.end());
  }

  public static TableIdentifier identifierOf(TableDefinition table) {
    return Lake.identifier(table.database(), TableInfo.parse(table.json()).name());
  }

  /** Returns null when it has had its turn, and should be called again after the other names. */
  public @Nullable Outcome run() throws Exception {
    long began = System.nanoTime();
    Outcome outcome;
    try {
      do {
        outcome = step();
      } while (outcome == null && System.nanoTime() - began < TURN.toNanos());
    } catch (Target.OvertakenException | CommitFailedException | AlreadyExistsException e) {
      LOG.info("A commit lost against another, and is planned anew: {}", e.getMessage());
      return Outcome.TRY_AGAIN;
    }
    if (committed && head.table() != null && head.load() == null) {
      tend();
    }
    committed = false;
    return outcome;
  }

  /** Null if there is another step to take. */
  private @Nullable Outcome step() throws Exception {
    Head.Load load = head.load();
    if (load != null) {
      return head.isInLaterSlice() ? laterSlice(load) : load(load);
    }
    Entry entry = cursor.entry();
    if (ranges.publishedThrough() < (entry == null ? Confirmation.EVERYTHING : entry.follows())) {
      return rangesBefore(entry);
    }
    if (entry == null) {
      tag(quietThrough);
      return Outcome.DONE;
    }
    if (entry instanceof Entry.Rows rows) {
      return rows(rows);
    }
    if (entry instanceof Entry.Existing) {
      throw unexpected("existing rows outside a load");
    }
    if (entry instanceof Entry.Change change) {
      return change(change);
    }
    if (entry instanceof Entry.Slice slice) {
      beginSlice(slice.floor());
      return null;
    }
    if (entry instanceof Entry.SliceEnd end) {
      endSlice(end);
      return null;
    }
    if (entry instanceof Entry.Removal removal) {
      if (!remove(removal.ts(), removal.heir())) {
        return Outcome.NEEDS_CHECKPOINT;
      }
    } else if (head.table() != null) {
      context.upkeep().forget(version().id);
    }
    pass(Head.NONE);
    return null;
  }

  /** Publishes the next snapshot of the key ranges, whose rows come before the entry. */
  private @Nullable Outcome rangesBefore(@Nullable Entry entry) throws Exception {
    if (head.table() == null) {
      throw unexpected("rows of a key range before its definition");
    }
    Target table = target();
    if (table == null || !isIntact(table)) {
      return replaceLost(entry);
    }
    long through = ranges.publishedThrough();
    List<Part> parts = ranges.next();
    if (parts.isEmpty()) {
      long awaited = ranges.awaitedTs();
      if (awaited <= through && !table.stamp().hasChangeAt(awaited)) {
        // A change that readers cannot see has left no stamp.
        tag(awaited - 1);
        table.stampChange(awaited);
        onSnapshot();
      }
      tag(Math.min(through, quietThrough));
      return Outcome.DONE;
    }
    long ts = parts.stream().mapToLong(Part::lastTs).max().orElseThrow();
    if (ts > table.stamp().ts()) {
      if (through < table.stamp().ts()) {
        throw new IllegalStateException(
            "An earlier attempt has published some of the rows that the key ranges of %s have written. The job restarts. If this goes on, %s"
                .formatted(version().id, context.feed().decoding().remedies().startOver()));
      }
      tag(through);
      table.checkColumns(version());
      TableCommits.parts(context, table, parts, ts);
      onSnapshot();
    }
    backlog.forget(parts);
    ranges = ranges.without(parts);
    advance(head.publishedAt(ts));
    return null;
  }

  /** The ranges wait for a table to write for, so only a new one lets them go on. */
  private @Nullable Outcome replaceLost(@Nullable Entry entry) throws Exception {
    if (entry instanceof Entry.Change change
        && (change.kind() == Entry.Kind.LOAD || change.kind() == Entry.Kind.EMPTY)) {
      return change(change);
    }
    long before = cursor.number();
    if (intact() == null && cursor.number() == before) {
      throw lost();
    }
    return null;
  }

  private @Nullable Outcome rows(Entry.Rows first) throws Exception {
    if (head.table() == null) {
      throw unexpected("rows before its definition");
    }
    Target table = intact();
    if (table == null) {
      return null;
    }
    long at = table.stamp().ts();
    if (first.rows().last().commitTs() <= at) {
      while (cursor.entry() instanceof Entry.Rows rows && rows.rows().last().commitTs() <= at) {
        cursor.pass();
      }
      advance(head.publishedAt(at));
      return null;
    }
    RowCursor next = first.rows().cursor();
    while (next.commitTs() <= at) {
      next.advance();
    }
    tag(next.commitTs() - 1);
    IcebergSettings.Syncpoints syncpoints = context.settings().syncpoints();
    long upTo = syncpoints == null ? Long.MAX_VALUE : syncpoints.after(next.commitTs() - 1);
    Cursor ahead = cursor.fork();
    Window window = Window.plan(ahead, at, upTo, extent.completeThrough(), context.memory());
    if (!window.isEmpty()) {
      table.checkColumns(version());
      TableCommits.rows(context, table, version(), window, cursor);
      context.snapshots().increment();
      tend();
      advance(head.publishedAt(window.ts()));
      return null;
    }
    if (!(ahead.entry() instanceof Entry.End)) {
      return Outcome.DONE;
    }
    skipTo(ahead.number());
    advance(head);
    return null;
  }

  private @Nullable Outcome change(Entry.Change change) throws Exception {
    long ts = change.ts();
    TableVersion after = new TableVersion(context, change.table());
    if (change.kind() == Entry.Kind.TAKE) {
      if (head.table() != null) {
        return remove(ts, null) ? null : Outcome.NEEDS_CHECKPOINT;
      }
      return take(after, ts) ? null : Outcome.TRY_AGAIN;
    }
    if (change.kind() == Entry.Kind.KEEP && head.table() != null) {
      return alter(after, ts);
    }
    tag(ts - 1);
    target = null;
    if (change.kind() == Entry.Kind.LOAD) {
      // The staged files are in no snapshot, so upkeep would take them for orphans.
      context.upkeep().forget(after.id);
      pass(new Head(change.table(), 0, ts, new Head.Load(ts, change.floor(), null)));
      return null;
    }
    Target old = Target.find(context, after.id);
    // A feed that begins without existing rows goes on with the table that it has left.
    boolean goesOn = change.kind() == Entry.Kind.KEEP && old != null && old.stamp().ts() > 0;
    if (old == null || !(goesOn || old.stamp().hasChangeAt(ts))) {
      new Replacement(context, old, after, new Stamp(ts, ts, 0), null).commit(List.of());
      onSnapshot();
    }
    pass(new Head(change.table(), 0, change.floor(), null));
    return null;
  }

  private @Nullable Outcome alter(TableVersion after, long ts) throws Exception {
    Target table = intact();
    if (table != null) {
      tag(ts - 1);
      if (!table.stamp().hasChangeAt(ts)) {
        table.checkColumns(version());
        if (TableCommits.alteration(context, table, version(), after, ts)) {
          onSnapshot();
        }
      }
      pass(head.with(after.definition).publishedAt(table.stamp().ts()));
    }
    return null;
  }

  /**
   * Stages the existing rows that have come, and publishes the first slice if they were its last.
   */
  private @Nullable Outcome load(Head.Load load) throws Exception {
    long ts = load.snapshotTs();
    Target old = Target.find(context, version().id);
    Replacement replacement = null;
    if (old == null || old.stamp().ts() < ts) {
      replacement =
          new Replacement(context, old, version(), new Stamp(ts, load.ts(), 0), load.layout());
      stage(replacement.table(), new Head.Load(load.ts(), load.floor(), replacement.layout()));
    } else {
      skipExisting();
    }
    Entry next = cursor.entry();
    if (next instanceof Entry.Existing) {
      throw unexpected("existing rows of another snapshot");
    }
    if (next == null && extent.completeThrough() < ts) {
      return Outcome.DONE;
    }
    boolean abandoned = next instanceof Entry.End && next.floor() < ts;
    if (replacement != null && !abandoned) {
      if (next instanceof Entry.SliceEnd end && end.partial()) {
        replacement =
            new Replacement(
                context, old, version(), new Stamp(ts, load.ts(), ts), replacement.layout());
      }
      replacement.commit(backlog.stagedFiles());
      onSnapshot();
    }
    advance(head.with((Head.Load) null).publishedAt(ts));
    return null;
  }

  private void beginSlice(long ts) throws Exception {
    Target table = intact();
    if (table != null) {
      tag(ts);
      // The staged files are in no snapshot, so upkeep would take them for orphans.
      context.upkeep().forget(version().id);
      pass(head.publishedAt(table.stamp().ts()).with(new Head.Load(ts, ts, null)));
    }
  }

  /**
   * Stages the existing rows that have come, and adds them to the table once the slice has ended.
   */
  private @Nullable Outcome laterSlice(Head.Load load) throws Exception {
    long ts = load.snapshotTs();
    Target table = intact();
    if (table == null) {
      advance(head.with((Head.Load) null));
      return null;
    }
    Stamp stamp = table.stamp();
    boolean due = Math.max(stamp.ts(), stamp.partialTs()) < ts;
    if (due) {
      table.checkColumns(version());
      stage(table.draft(stamp, base -> base), load);
    } else {
      skipExisting();
    }
    Cursor ahead = cursor.fork();
    while (ahead.entry() instanceof Entry.Rows) {
      ahead.pass();
    }
    if (ahead.entry() == null) {
      return Outcome.DONE;
    }
    if (ahead.entry() instanceof Entry.SliceEnd end) {
      if (due) {
        publishSlice(table, end, ahead.number() > cursor.number());
      }
    } else if (ahead.entry() instanceof Entry.End) {
      skipTo(ahead.number());
    } else {
      throw unexpected("a slice without an end");
    }
    advance(head.with((Head.Load) null).publishedAt(table.stamp().ts()));
    return null;
  }

  /**
   * @param beforeRows whether commits at the slice's ts follow. The table is whole only after those
   */
  private void publishSlice(Target table, Entry.SliceEnd end, boolean beforeRows) throws Exception {
    List<String> files = backlog.stagedFiles();
    if (table.stamp().partialTs() == 0 && end.replaced().isEmpty() && !files.isEmpty()) {
      throw unexpected("existing rows that it has already");
    }
    long ts = end.snapshotTs();
    Stamp next =
        new Stamp(
            beforeRows ? ts - 1 : ts,
            table.stamp().schemaTs(),
            beforeRows || end.partial() ? ts : 0);
    TableCommits.slice(context, table, version(), next, files, end.replaced());
    onSnapshot();
  }

  private void endSlice(Entry.SliceEnd end) throws Exception {
    Target table = head.table() == null ? null : target();
    if (table != null && !end.partial() && table.stamp().partialTs() == end.snapshotTs()) {
      Stamp whole = new Stamp(end.snapshotTs(), table.stamp().schemaTs(), 0);
      TableCommits.slice(context, table, version(), whole, List.of(), List.of());
      onSnapshot();
    }
    pass(head);
  }

  private void stage(Table table, Head.Load load) throws Exception {
    StagedFiles staged =
        StagedFiles.write(
            context, table, version(), load.snapshotTs(), backlog, cursor.number(), extent);
    if (staged.to() > cursor.number()) {
      head = head.with(load);
      backlog.advance(head, staged.to(), staged.freed(), staged.files());
      cursor = new Cursor(backlog, staged.to(), extent.end());
      freed = 0;
    }
  }

  private void skipExisting() throws Exception {
    while (cursor.entry() instanceof Entry.Existing) {
      cursor.pass();
    }
    advance(head);
  }

  /**
   * Drops the name's table, or leaves it under a spare name for the name that takes it. No name
   * waits before it lets go, so chains and swaps cannot deadlock. Returns false if it is too early.
   */
  private boolean remove(long ts, @Nullable String heir) throws Exception {
    if (head.table() == null) {
      return true;
    }
    if (cursor.number() > mayRemoveThrough) {
      return false;
    }
    TableVersion leaving = version();
    Target table = target();
    if (table != null && !table.stamp().hasChangeAt(ts)) {
      context.upkeep().forget(leaving.id);
      if (heir == null) {
        table.drop(context.lake().catalog());
      } else {
        tag(ts - 1);
        TableIdentifier spare = spareName(heir, leaving, ts);
        context.lake().createNamespace(spare);
        context.lake().catalog().renameTable(leaving.id, spare);
      }
    }
    advance(Head.NONE);
    return true;
  }

  /** Returns false if the table has not been handed over yet. */
  private boolean take(TableVersion arriving, long ts) throws Exception {
    Target present = Target.find(context, arriving.id);
    if (present == null || !present.stamp().hasChangeAt(ts)) {
      TableIdentifier spare = spareName(arriving.definition.database(), arriving, ts);
      Target waiting = Target.find(context, spare);
      if (waiting == null) {
        return false;
      }
      // The stamp comes first, so a table under its new name always shows that it has arrived.
      if (!waiting.stamp().hasChangeAt(ts)) {
        waiting.stampChange(ts);
        onSnapshot();
      }
      if (present != null) {
        present.drop(context.lake().catalog());
      }
      context.lake().catalog().renameTable(spare, arriving.id);
    }
    pass(new Head(arriving.definition, ts, ts - 1, null));
    return true;
  }

  /**
   * Tags the syncpoints up to {@code ts}, unless the table lacks rows. The name must have no
   * unpublished change up to there.
   */
  private void tag(long ts) throws Exception {
    IcebergSettings.Syncpoints syncpoints = context.settings().syncpoints();
    if (syncpoints == null || head.table() == null || syncpoints.after(head.tagged()) > ts) {
      return;
    }
    Target table = target();
    if (table == null || table.wasRolledBack()) {
      // If an entry follows, it finds out whether the table is still needed.
      if (cursor.entry() == null) {
        throw lost();
      }
      return;
    }

    long expired =
        Tso.of(Math.max(0, System.currentTimeMillis() - syncpoints.retention().toMillis()), 0);
    // In a replay the table is past some of them, which were tagged before it moved on.
    long after = Math.max(Math.max(head.tagged(), expired), table.stamp().ts() - 1);
    List<String> tags = new ArrayList<>();
    for (long point = syncpoints.after(after);
        point <= ts && table.stamp().partialTs() == 0;
        point = syncpoints.after(point)) {
      tags.add(Marks.syncpointTag(point));
    }
    table.tag(tags);
    committed |= !tags.isEmpty();
    advance(head.taggedThrough(ts));
  }

  /**
   * The name's table, to build on. If it is gone or has gone back, the feed ends, unless the
   * backlog goes on to drop or replace it: then this skips to that entry, and returns null.
   */
  private @Nullable Target intact() throws Exception {
    Target table = target();
    if (table != null && isIntact(table)) {
      return table;
    }
    for (Cursor ahead = cursor.fork(); ahead.entry() != null; ahead.pass()) {
      Entry entry = ahead.entry();
      if ((entry instanceof Entry.Removal removal && (table == null || removal.heir() == null))
          || (entry instanceof Entry.Change change && change.kind() != Entry.Kind.KEEP)) {
        skipTo(ahead.number());
        advance(head.taggedThrough(entry.floor()));
        return null;
      }
      if (entry instanceof Entry.Removal) {
        break;
      }
    }
    throw lost();
  }

  private boolean isIntact(Target table) {
    return table.stamp().ts() >= Math.max(1, head.published()) && !table.wasRolledBack();
  }

  /** The Iceberg table under the name, if there is one. */
  private @Nullable Target target() {
    if (target == null) {
      target = Target.find(context, version().id);
    }
    if (target == null && context.lake().catalog() instanceof HadoopCatalog directories) {
      // This catalog also finds no table while its warehouse is away. Listing that fails then.
      directories.listNamespaces();
      target = Target.find(context, version().id);
    }
    return target;
  }

  private TableVersion version() {
    TableDefinition table = Objects.requireNonNull(head.table());
    if (version == null || !version.definition.equals(table)) {
      version = new TableVersion(context, table);
    }
    return version;
  }

  private void tend() {
    context.upkeep().tend(version().id, ranges.oldestMillis(beganMillis));
  }

  private void onSnapshot() {
    committed = true;
    context.snapshots().increment();
  }

  private void skipTo(long number) throws Exception {
    while (cursor.number() < number && cursor.entry() != null) {
      cursor.pass();
    }
  }

  /** Is done with the entry at the cursor. */
  private void pass(Head next) throws Exception {
    cursor.pass();
    advance(next);
  }

  /** Forgets the entries before the cursor. */
  private void advance(Head next) throws Exception {
    if (next.table() == null) {
      target = null;
    }
    head = next;
    backlog.advance(next, cursor.number(), cursor.passedBytes() - freed, List.of());
    freed = cursor.passedBytes();
  }

  private RuntimeException lost() {
    return Failures.permanent(
        "The Iceberg table %s lacks rows that the feed has published: it was dropped, renamed or rolled back, or the feed was restored from before it did so itself. To go on, %s"
            .formatted(version().id, context.feed().decoding().remedies().startOver()));
  }

  private RuntimeException unexpected(String what) {
    return Failures.permanent(
        "An Iceberg table got %s, so the restored state is not all of this feed's. To go on, %s"
            .formatted(what, context.feed().decoding().remedies().startOver()));
  }

  private static TableIdentifier spareName(String database, TableVersion table, long ts) {
    return Lake.identifier(database, "_tideline_%d_%d".formatted(table.info.id(), ts));
  }
}
