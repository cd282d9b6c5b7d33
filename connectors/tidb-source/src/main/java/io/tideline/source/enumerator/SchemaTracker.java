package io.tideline.source.enumerator;

import com.google.protobuf.ByteString;
import io.tideline.codec.catalog.Catalog;
import io.tideline.codec.catalog.DdlJob;
import io.tideline.codec.catalog.ImportJobs;
import io.tideline.codec.catalog.RoutingConflictException;
import io.tideline.codec.catalog.SchemaChange;
import io.tideline.codec.catalog.UnfollowableDdlException;
import io.tideline.core.Remedies;
import io.tideline.source.request.Request;
import io.tideline.source.settings.SourceSettings;
import io.tideline.source.split.Errand;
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
 * commit's writes to the catalog. Runs on the change log's event thread, which shares its monitor
 * with the thread that places requests.
 */
final class SchemaTracker {
  /**
   * The changes since the last update, up to {@code resolvedTs}.
   *
   * @param errands what some of the changes stand for
   * @param stopReason set on the last update, if the feed cannot go beyond {@code resolvedTs}
   */
  record Update(
      List<SchemaChange> changes,
      Map<SchemaChange, Errand> errands,
      long resolvedTs,
      @Nullable String stopReason) {
    Update(List<SchemaChange> changes, long resolvedTs, @Nullable String stopReason) {
      this(changes, Map.of(), resolvedTs, stopReason);
    }
  }

  private static final KeyRange JOBS = TableRanges.rowsOf(DdlJob.TABLE_ID);

  private static final Logger LOG = LoggerFactory.getLogger(SchemaTracker.class);
  private static final Duration STALL = Duration.ofSeconds(30);

  private final Catalog catalog;
  private final Remedies remedies;
  private final RequestEffects effects;
  private final Map<Long, Request> requests = new HashMap<>();
  private final List<Resnapshot> resnapshots;
  private final long endTs;
  private final Consumer<Update> updates;
  private final NavigableMap<Long, Map<ByteString, Catalog.Write>> unresolved = new TreeMap<>();
  private final List<Side> sides = new ArrayList<>();
  private long resolvedTs;
  private boolean held;
  private volatile boolean stopped;
  private volatile long movedNanos = System.nanoTime();

  SchemaTracker(
      Catalog catalog,
      @Nullable ImportJobs imports,
      long startTs,
      long endTs,
      List<Resnapshot> resnapshots,
      SourceSettings settings,
      Consumer<Update> updates) {
    remedies = settings.remedies();
    effects = new RequestEffects(catalog, settings);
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

  /** Goes no further until {@link #release}, and returns where it stands. */
  synchronized long hold() {
    held = true;
    return resolvedTs;
  }

  synchronized boolean isHeld() {
    return held;
  }

  /** Takes requests that are placed above where it stands. One at the very end has no effect. */
  synchronized void release(List<Request> placed) {
    for (Request request : placed) {
      if (request.placedTs() < endTs - 1) {
        requests.put(request.placedTs(), request);
        unresolved.putIfAbsent(request.placedTs(), new HashMap<>());
      }
    }
    held = false;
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

  private void applyRequestsAt(long ts, RequestEffects.Out out) {
    resnapshots.stream().filter(one -> one.ts() == ts).forEach(one -> effects.apply(one, out));
    Request request = requests.remove(ts);
    if (request != null) {
      effects.apply(request, out);
    }
  }

  private void applyUpTo(long ts) {
    List<SchemaChange> changes = new ArrayList<>();
    Map<SchemaChange, Errand> errands = new HashMap<>();
    RequestEffects.Out out =
        (change, errand) -> {
          changes.add(change);
          if (errand != null) {
            errands.put(change, errand);
          }
        };
    while (!unresolved.isEmpty() && unresolved.firstKey() <= ts) {
      Map.Entry<Long, Map<ByteString, Catalog.Write>> commit = unresolved.pollFirstEntry();
      try {
        changes.addAll(catalog.apply(commit.getKey(), List.copyOf(commit.getValue().values())));
        applyRequestsAt(commit.getKey(), out);
      } catch (UnfollowableDdlException e) {
        stopped = true;
        updates.accept(
            new Update(changes, errands, commit.getKey(), stopReason(e, commit.getKey())));
        return;
      } catch (RoutingConflictException e) {
        // A resumed feed reads this commit again, under its new rules.
        stopped = true;
        updates.accept(
            new Update(
                changes,
                errands,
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
    updates.accept(new Update(changes, errands, ts, null));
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
      synchronized (SchemaTracker.this) {
        for (CommittedWrite write : writes) {
          unresolved
              .computeIfAbsent(write.commitTs(), ts -> new HashMap<>())
              .put(ByteString.copyFrom(write.key()), new Catalog.Write(write.key(), write.value()));
        }
      }
    }

    @Override
    public void onResolved(long ts) {
      sideResolvedTs = ts;
      long all = slowest().sideResolvedTs;
      synchronized (SchemaTracker.this) {
        if (!stopped && !held && all > resolvedTs) {
          applyUpTo(Math.min(all, endTs));
        }
      }
    }
  }
}
