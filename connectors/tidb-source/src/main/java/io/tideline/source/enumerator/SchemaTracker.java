package io.tideline.source.enumerator;

import com.google.protobuf.ByteString;
import io.tideline.codec.catalog.Catalog;
import io.tideline.codec.catalog.DdlJob;
import io.tideline.codec.catalog.ImportJobs;
import io.tideline.codec.catalog.RoutingConflictException;
import io.tideline.codec.catalog.SchemaChange;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.catalog.UnfollowableDdlException;
import io.tideline.core.Remedies;
import io.tideline.source.split.TableRanges;
import io.tideline.tikv.KeyRange;
import io.tideline.tikv.Tso;
import io.tideline.tikv.feed.ChangeLogClient;
import io.tideline.tikv.feed.CommittedWrite;
import io.tideline.tikv.feed.FeedListener;
import io.tideline.tikv.feed.Subscription;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows TiDB's catalog. It subscribes to the meta keys, where TiDB stores its schemas, and to the
 * tables of DDL jobs and import jobs. Once all of them are resolved past a commit, it applies that
 * commit's writes to the catalog. Runs on the change log's event thread.
 */
final class SchemaTracker {
  /**
   * The changes since the last update, up to {@code resolvedTs}.
   *
   * @param stopReason set on the last update, if the feed cannot go beyond {@code resolvedTs}
   */
  record Update(List<SchemaChange> changes, long resolvedTs, @Nullable String stopReason) {}

  private static final KeyRange JOBS = TableRanges.rowsOf(DdlJob.TABLE_ID);

  private static final Logger LOG = LoggerFactory.getLogger(SchemaTracker.class);
  private static final Duration STALL = Duration.ofSeconds(30);

  private final Catalog catalog;
  private final Remedies remedies;
  private final List<Resnapshot> resnapshots;
  private final long endTs;
  private final Consumer<Update> updates;
  private final NavigableMap<Long, Map<ByteString, Catalog.Write>> unresolved = new TreeMap<>();
  private final List<Side> sides = new ArrayList<>();
  private long resolvedTs;
  private volatile boolean stopped;
  private volatile long movedNanos = System.nanoTime();

  SchemaTracker(
      Catalog catalog,
      @Nullable ImportJobs imports,
      long startTs,
      long endTs,
      List<Resnapshot> resnapshots,
      Remedies remedies,
      Consumer<Update> updates) {
    this.remedies = remedies;
    this.endTs = endTs;
    this.catalog = catalog;
    this.resolvedTs = startTs;
    this.updates = updates;
    this.resnapshots = resnapshots;
    sides.add(new Side(CatalogScan.RANGE));
    sides.add(new Side(JOBS));
    if (imports != null) {
      sides.add(new Side(TableRanges.rowsOf(imports.id())));
    }
    for (Resnapshot resnapshot : resnapshots) {
      if (resnapshot.ts() > startTs) {
        unresolved.put(resnapshot.ts(), new HashMap<>());
      }
    }
  }

  void subscribe(ChangeLogClient feed) {
    long startTs = resolvedTs;
    sides.forEach(side -> side.subscription = feed.subscribe(side.range, startTs, side));
  }

  /** Callable on any thread. */
  @Nullable String problem() {
    if (stopped || System.nanoTime() - movedNanos < STALL.toNanos()) {
      return null;
    }
    Subscription slower = slowest().subscription;
    return slower == null
        ? null
        : "Every table waits for TiDB's catalog, where %s.".formatted(slower.holder());
  }

  private Side slowest() {
    return sides.stream()
        .reduce((a, b) -> a.sideResolvedTs <= b.sideResolvedTs ? a : b)
        .orElseThrow();
  }

  private List<SchemaChange> resnapshotsAt(long ts) {
    List<SchemaChange> changes = new ArrayList<>();
    for (Resnapshot resnapshot : resnapshots) {
      if (resnapshot.ts() != ts) {
        continue;
      }
      TableDefinition table = catalog.tables().get(resnapshot.name());
      if (table == null) {
        LOG.warn(
            "{} is not a captured table at {}, so it is not sent anew.",
            resnapshot.name(),
            Tso.describe(ts));
      } else {
        LOG.warn(
            "Sending the rows of {} anew, as of {}.",
            resnapshot.name(),
            Tso.describe(resnapshot.snapshotTs()));
        changes.add(new SchemaChange(resnapshot.name(), ts, table, null, false, true));
      }
    }
    return changes;
  }

  private void applyUpTo(long ts) {
    List<SchemaChange> changes = new ArrayList<>();
    while (!unresolved.isEmpty() && unresolved.firstKey() <= ts) {
      Map.Entry<Long, Map<ByteString, Catalog.Write>> commit = unresolved.pollFirstEntry();
      try {
        changes.addAll(catalog.apply(commit.getKey(), List.copyOf(commit.getValue().values())));
        changes.addAll(resnapshotsAt(commit.getKey()));
      } catch (UnfollowableDdlException e) {
        stopped = true;
        updates.accept(new Update(changes, commit.getKey(), stopReason(e, commit.getKey())));
        return;
      } catch (RoutingConflictException e) {
        // A resumed feed reads this commit again, under its new rules.
        stopped = true;
        updates.accept(
            new Update(
                changes,
                commit.getKey() - 1,
                "The feed stops before %s, when %s Then resume the feed."
                    .formatted(Tso.describe(commit.getKey()), e.getMessage())));
        return;
      }
    }
    for (String name : catalog.takeNewlySkipped()) {
      LOG.warn(
          "Table {} has no primary key or not-null unique key, and is skipped until it gets one. Set force-replicate = true to send it.",
          name);
    }
    resolvedTs = ts;
    movedNanos = System.nanoTime();
    stopped = ts == endTs;
    updates.accept(new Update(changes, ts, null));
  }

  private String stopReason(UnfollowableDdlException cause, long commitTs) {
    return "The feed stops at %s: it %s. Every change up to there has been sent. Once it is done, %s"
        .formatted(Tso.describe(commitTs), cause.getMessage(), remedies.startOver());
  }

  /** One of the subscriptions. */
  private final class Side implements FeedListener {
    private final KeyRange range;
    private volatile long sideResolvedTs;
    private volatile @Nullable Subscription subscription;

    Side(KeyRange range) {
      this.range = range;
    }

    @Override
    public void onWrites(List<CommittedWrite> writes) {
      if (stopped) {
        return;
      }
      for (CommittedWrite write : writes) {
        unresolved
            .computeIfAbsent(write.commitTs(), ts -> new HashMap<>())
            .put(ByteString.copyFrom(write.key()), new Catalog.Write(write.key(), write.value()));
      }
    }

    @Override
    public void onResolved(long ts) {
      sideResolvedTs = ts;
      long all = slowest().sideResolvedTs;
      if (!stopped && all > resolvedTs) {
        applyUpTo(Math.min(all, endTs));
      }
    }
  }
}
