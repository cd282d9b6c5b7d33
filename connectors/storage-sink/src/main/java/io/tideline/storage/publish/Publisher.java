package io.tideline.storage.publish;

import io.tideline.core.destination.Feed;
import io.tideline.storage.config.Location;
import io.tideline.storage.config.StorageSettings;
import io.tideline.storage.layout.Layout;
import io.tideline.storage.store.Store;
import io.tideline.storage.store.Workers;
import java.io.IOException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Publishes what the writers have staged. Each file's name is fixed at a checkpoint's barrier and
 * stored with it, and the file gets that name once the checkpoint has completed. Belongs to one
 * thread.
 *
 * <p>A job writes its manifest, looks for a newer claim, and only then publishes. A newer job
 * claims the prefix, and only then reads the manifest. So the newer one knows of every file that
 * the older one can still publish.
 */
public final class Publisher implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Publisher.class);

  private final Store store;
  private final Feed feed;
  private final Location location;
  private final Layout layout;
  private final Workers workers;
  private final PrivateFiles files;
  private final Steps steps;
  private final Manifest restored;
  private final List<Piece> pieces = new ArrayList<>();
  private final Set<String> writers = new HashSet<>();
  private final NavigableMap<Long, Manifest> byCheckpoint = new TreeMap<>();

  /** Null until this job has claimed the prefix, which one that is refused must never do. */
  private @Nullable Planner planner;

  private long publishedSerial;
  private long firstCheckpoint = Long.MAX_VALUE;
  private boolean tidied;

  /**
   * @param state what {@link #snapshot} gave; null for a start without state
   */
  public Publisher(Store store, StorageSettings settings, Feed feed, byte @Nullable [] state)
      throws IOException {
    this.store = store;
    this.feed = feed;
    restored = state == null ? Manifest.empty(feed.id()) : Manifest.FORMAT.unpack(state);
    location = settings.location();
    layout = new Layout(settings);
    workers = new Workers(settings.workers());
    files = new PrivateFiles(store, location, feed.id(), feed.epoch());
    steps = new Steps(store, workers, location, feed);
  }

  public void accept(Piece piece) {
    if (piece instanceof Piece.Greeting greeting) {
      writers.add(greeting.writer());
    } else {
      pieces.add(piece);
    }
  }

  /** Call it when every writer's barrier has come. */
  public void onBarrier(LocalDate today) throws IOException, InterruptedException {
    if (pieces.isEmpty()) {
      return;
    }
    Planner ready = takeOver();
    if (pieces.stream().anyMatch(ready::repeats)) {
      // The writers read the manifest when they start, and it was not there yet.
      throw new IllegalStateException(
          "%s has rows that came after the restored state. The job restarts once, to leave those out."
              .formatted(location));
    }
    ready.plan(pieces, today, workers);
    pieces.clear();
  }

  public byte[] snapshot(long checkpointId) throws IOException {
    firstCheckpoint = Math.min(firstCheckpoint, checkpointId);
    if (planner == null) {
      return Manifest.FORMAT.pack(restored);
    }
    Manifest manifest = planner.manifest();
    // A checkpoint that adds nothing is served by the one before it.
    if (manifest.steps()
        > (byCheckpoint.isEmpty()
            ? publishedSerial
            : byCheckpoint.lastEntry().getValue().steps())) {
      byCheckpoint.put(checkpointId, manifest);
    }
    return Manifest.FORMAT.pack(manifest);
  }

  /** Publishes all up to a completed checkpoint. Returns the number of data files. */
  public long onComplete(long checkpointId) throws IOException, InterruptedException {
    // State of another feed is refused by the source.
    if (!restored.pending().isEmpty() && restored.feedId().equals(feed.id())) {
      takeOver();
    }
    if (planner == null) {
      return 0;
    }
    Map.Entry<Long, Manifest> due = byCheckpoint.floorEntry(checkpointId);
    long published = due == null ? 0 : publish(due.getValue());
    planner.onPublished(publishedSerial);
    byCheckpoint.headMap(checkpointId, true).clear();
    // Only a barrier of this run shows that every writer has greeted.
    if (!tidied && checkpointId >= firstCheckpoint) {
      files.deleteOfOtherWriters(workers, writers);
      tidied = true;
    }
    return published;
  }

  @Override
  public void close() {
    workers.close();
  }

  private long publish(Manifest due) throws IOException, InterruptedException {
    Manifest manifest = due.after(publishedSerial);
    requireClaim();
    files.write(manifest);
    requireClaim();
    try {
      steps.run(manifest.pending(), false);
    } catch (SuppressRestartsException e) {
      // A newer job deletes this one's staged files, and is then the cause to name.
      requireClaim();
      throw e;
    }
    files.write(manifest.done());
    publishedSerial = manifest.steps();
    return manifest.pending().stream().filter(step -> !step.isSchema()).count();
  }

  private void requireClaim() throws IOException {
    if (!files.requireNewest()) {
      throw new IOException("the job's claim is gone from " + Store.PRIVATE);
    }
  }

  /** Fences older jobs, finishes what they or an earlier run began, and finds where to go on. */
  private Planner takeOver() throws IOException, InterruptedException {
    if (planner != null) {
      return planner;
    }
    files.requireNewest();
    if (restored.steps() > 0 && files.newestManifest() == null) {
      // An unmounted disk looks the same, so the job restarts and waits.
      throw new IllegalStateException(
          "%s does not have this feed's earlier files: its manifest in %s is missing. Bring them back, or copy them if the prefix has changed. To start anew there, create a new feed."
              .formatted(location, Store.PRIVATE));
    }
    files.claim();
    files.requireNewest();
    Manifest start = reconcile(files.newestManifest());
    files.write(start.done());
    files.deleteOfOlderJobs(workers);
    publishedSerial = start.steps();
    planner = new Planner(store, layout, feed, start.done());
    return planner;
  }

  /** Publishes the steps that are owed, and returns the state to go on from. */
  private Manifest reconcile(@Nullable Manifest stored) throws IOException, InterruptedException {
    if (stored != null && stored.continues(restored)) {
      steps.run(stored.pending(), true);
      if (stored.steps() == restored.steps()) {
        return restored;
      }
      if (stored.epoch() == restored.epoch()) {
        LOG.warn(
            "The job that took the restored state went on to publish more. Its changes are left out; existing rows that it was loading may repeat.");
        return stored.aheadOf(restored);
      }
      warnOfRepeats();
      return restored.notBefore(stored);
    }
    if (stored != null
        && stored.steps() > 0
        && restored.steps() > 0
        && !restored.continues(stored)) {
      warnOfRepeats();
    }
    Manifest owed =
        stored != null && restored.continues(stored) && stored.pending().isEmpty()
            ? restored.after(stored.steps())
            : restored;
    steps.requireFiles(owed.pending());
    files.write(owed);
    requireClaim();
    steps.run(owed.pending(), true);
    return stored == null ? restored : restored.notBefore(stored);
  }

  private void warnOfRepeats() {
    LOG.warn(
        "Another job has published to {} since the restored state was taken. Its rows are written again.",
        location);
  }
}
