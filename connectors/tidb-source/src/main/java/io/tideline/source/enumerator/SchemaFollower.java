package io.tideline.source.enumerator;

import io.tideline.codec.catalog.Catalog;
import io.tideline.codec.catalog.TableChange;
import io.tideline.source.Failures;
import io.tideline.source.FeedSafePoints;
import io.tideline.source.SourceSettings;
import io.tideline.tikv.Threads;
import io.tideline.tikv.TikvCluster;
import io.tideline.tikv.Tso;
import io.tideline.tikv.feed.ChangeFeed;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The enumerator's I/O, on threads of its own: protect the position, scan the catalog, follow. */
final class SchemaFollower implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SchemaFollower.class);

  private final SourceSettings settings;
  private final Consumer<SchemaFeed.Update> updates;
  private final Consumer<Throwable> onFailure;
  private final TikvCluster cluster;
  private final ChangeFeed feed;
  private final ExecutorService loader = Threads.single("catalog");

  /** The first update holds every table as a change at the starting position. */
  SchemaFollower(
      SourceSettings settings, Consumer<SchemaFeed.Update> updates, Consumer<Throwable> onFailure) {
    this.settings = settings;
    this.updates = updates;
    this.onFailure = onFailure;
    cluster = settings.connect();
    feed = new ChangeFeed(cluster, ChangeFeed.DEFAULT_STALL_LIMIT, onFailure);
  }

  void start(EnumeratorState from) {
    loader.execute(
        () -> {
          try {
            load(from);
          } catch (Throwable failure) {
            if (!loader.isShutdown()) {
              onFailure.accept(failure);
            }
          }
        });
  }

  @Override
  public void close() {
    Threads.stop(loader);
    feed.close();
    cluster.close();
  }

  private void load(EnumeratorState from) {
    checkSameFeed(from);
    long position = from.globalCheckpoint();
    new FeedSafePoints(cluster.pd(), settings).protectStart(position);
    Catalog catalog = CatalogScan.at(position, cluster, settings.tables());
    List<TableChange> tables =
        catalog.tables().entrySet().stream()
            .map(table -> new TableChange(table.getKey(), position, table.getValue(), null))
            .toList();
    LOG.info(
        "Feed {} starts at {} with {} table(s).",
        settings.feedId(),
        Tso.describe(position),
        tables.size());
    CatalogScan.warnings(catalog).forEach(LOG::warn);
    updates.accept(new SchemaFeed.Update(tables, position, null));
    new SchemaFeed(catalog, position, updates).subscribe(feed);
  }

  private void checkSameFeed(EnumeratorState from) {
    if (!from.feedId().equals(settings.feedId())) {
      throw Failures.permanent(
          "The restored state belongs to feed %s. Pass --changefeed-id %s, or start without it."
              .formatted(from.feedId(), from.feedId()));
    }
    long clusterId = cluster.pd().clusterId();
    if (clusterId != from.clusterId()) {
      throw Failures.permanent(
          "The feed's position belongs to cluster %d, but --pd leads to cluster %d. Correct --pd, or start a new feed."
              .formatted(from.clusterId(), clusterId));
    }
  }
}
