package io.tideline.source.enumerator;

import io.tideline.codec.catalog.Catalog;
import io.tideline.codec.catalog.ImportJobs;
import io.tideline.codec.catalog.SchemaChange;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.source.gc.FeedEntry;
import io.tideline.source.request.Request;
import io.tideline.source.settings.SourceSettings;
import io.tideline.source.split.TableRanges;
import io.tideline.tikv.KeyRange;
import io.tideline.tikv.Threads;
import io.tideline.tikv.Tso;
import io.tideline.tikv.cluster.TikvCluster;
import io.tideline.tikv.feed.ChangeLogClient;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The enumerator's I/O, on threads of its own: protect the position, scan the catalog, follow it,
 * and look up regions.
 */
final class SchemaFollower implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SchemaFollower.class);

  private final SourceSettings settings;
  private final Consumer<Throwable> onFailure;
  private final Consumer<UnsentImports.Import> onImport;
  private final TikvCluster cluster;
  private final ChangeLogClient feed;
  private final ExecutorService loader = Threads.single("catalog");
  private final ImportTasks imports;
  final RequestDesk desk;
  private final EnumeratorState from;
  private volatile @Nullable SchemaTracker schemaFeed;
  private volatile @Nullable IngestWatch ingests;

  /**
   * @param cluster closed with this follower
   */
  SchemaFollower(
      SourceSettings settings,
      EnumeratorState from,
      TikvCluster cluster,
      Consumer<UnsentImports.Import> onImport,
      Consumer<Throwable> onFailure) {
    this.onImport = onImport;
    this.settings = settings;
    this.onFailure = onFailure;
    this.cluster = cluster;
    feed = new ChangeLogClient(cluster, ChangeLogClient.DEFAULT_STALL_LIMIT, onFailure);
    imports = new ImportTasks(cluster.pd()::importTasks);
    this.from = from;
    desk = new RequestDesk(settings, from, cluster.pd(), onFailure);
  }

  /** Hears what the follower finds, on the follower's threads. */
  interface Listener {
    /** Comes first. */
    void onOpened(RequestDesk.Opening opening);

    /** The first holds every table as a change at the starting position. */
    void onUpdate(SchemaTracker.Update update);

    /** Comes before the update that passes them. */
    void onPlaced(List<Request> requests);
  }

  void start(long endTs, List<Resnapshot> resnapshots, boolean takesRequests, Listener listener) {
    execute(() -> load(endTs, resnapshots, takesRequests, listener));
  }

  /** Gives PD's time, and the ts up to which the destination has everything. */
  void findTimes(BiConsumer<Long, Long> answer) {
    execute(
        () ->
            answer.accept(
                cluster.pd().timestamp(),
                FeedEntry.confirmed(
                    cluster.pd(), settings.feedId(), settings.limits().gcRetention())));
  }

  void onSliceSteps(long checkpointed) {
    desk.onSliceSteps(checkpointed);
  }

  /**
   * Cuts a table's key range along its regions, once no BR restore is running. Regions that change
   * afterwards do no harm: the cuts only spread the work.
   */
  void findRegions(TableDefinition table, Consumer<List<KeyRange>> answer) {
    imports.whenRestored(
        () -> execute(() -> answer.accept(TableRanges.byRegion(table, cluster.pd()))));
  }

  /** Says why schema changes have long been held up, or else which import needs attention. */
  @Nullable String problem() {
    SchemaTracker current = schemaFeed;
    String stall = current == null ? null : current.problem();
    return stall != null ? stall : imports.problem();
  }

  @Override
  public void close() {
    Threads.stop(loader);
    desk.close();
    imports.close();
    IngestWatch watch = ingests;
    if (watch != null) {
      watch.close();
    }
    feed.close();
    cluster.close();
  }

  private void execute(Runnable work) {
    loader.execute(
        () -> {
          try {
            work.run();
          } catch (Throwable failure) {
            if (!loader.isShutdown()) {
              onFailure.accept(failure);
            }
          }
        });
  }

  private void load(
      long endTs, List<Resnapshot> resnapshots, boolean takesRequests, Listener listener) {
    ClosingClasses.load();
    Admission.admit(from, settings, cluster.pd());
    long position = from.globalCheckpoint();

    RequestDesk.Opening opening = desk.open();
    listener.onOpened(opening);
    Catalog catalog =
        CatalogScan.at(position, cluster, settings.tables().withRules(opening.live().rules()));
    catalog.keepWithoutKey(Set.copyOf(from.lostKeys()));
    catalog.reloadBy(settings.reloadRule());
    List<SchemaChange> tables =
        catalog.tables().entrySet().stream()
            .map(table -> new SchemaChange(table.getKey(), position, table.getValue(), null))
            .toList();
    LOG.info(
        "Feed {} starts at {} with {} table(s).",
        settings.feedId(),
        Tso.describe(position),
        tables.size());
    CatalogScan.warnings(catalog).forEach(LOG::warn);
    ImportJobs jobs = catalog.watchImports();
    IngestWatch watch = new IngestWatch(cluster, jobs, onImport);
    ingests = watch;
    Consumer<SchemaTracker.Update> listeners =
        update -> {
          listener.onUpdate(update);
          watch.note(update);
        };
    listeners.accept(new SchemaTracker.Update(tables, position, null));
    if (position < endTs) {
      watch.start();
      SchemaTracker started =
          new SchemaTracker(catalog, jobs, position, endTs, resnapshots, settings, listeners);
      started.release(opening.ahead());
      started.subscribe(feed);
      schemaFeed = started;
      if (takesRequests) {
        desk.serve(started, endTs, listener::onPlaced);
      }
    }
  }
}
