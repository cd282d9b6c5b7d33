package io.tideline.storage.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.core.Failures;
import io.tideline.core.destination.Feed;
import io.tideline.storage.config.Location;
import io.tideline.storage.layout.Layout;
import io.tideline.storage.store.Store;
import io.tideline.storage.store.Workers;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Carries out steps. Doing one again, after a failure at any point of it, changes nothing. */
final class Steps {
  private static final int COMPARED_BYTES = 1 << 16;

  private final Store store;
  private final Workers workers;
  private final Location location;
  private final Feed feed;

  Steps(Store store, Workers workers, Location location, Feed feed) {
    this.store = store;
    this.workers = workers;
    this.location = location;
    this.feed = feed;
  }

  /** The number of the file that a directory's index names; zero without one. */
  static long indexed(Store store, String directory) throws IOException {
    byte[] index = store.read(Layout.indexFile(directory));
    return index == null ? 0 : Layout.numberOf(new String(index, UTF_8));
  }

  /**
   * @param again whether an earlier run may have done some of them
   */
  void run(List<Step> steps, boolean again) throws IOException, InterruptedException {
    Map<Long, Map<String, List<Step>>> rounds = new LinkedHashMap<>();
    for (Step step : steps) {
      rounds
          .computeIfAbsent(step.round(), round -> new LinkedHashMap<>())
          .computeIfAbsent(step.directory(), directory -> new ArrayList<>())
          .add(step);
    }
    for (Map<String, List<Step>> round : rounds.values()) {
      for (List<Step> ofDirectory : round.values()) {
        workers.start(() -> runInOrder(ofDirectory, again));
      }
      workers.await();
    }
  }

  /** Ends the job unless each data file is still staged or is published under its name. */
  void requireFiles(List<Step> steps) throws IOException, InterruptedException {
    for (Step step : steps) {
      workers.start(
          () -> {
            if (!step.isSchema()
                && store.size(step.source()) == Store.ABSENT
                && store.size(step.path()) != step.size()) {
              throw gone(step);
            }
          });
    }
    workers.await();
  }

  private void runInOrder(List<Step> steps, boolean again) throws IOException {
    Step last = steps.get(steps.size() - 1);
    if (last.isSchema()) {
      for (Step step : steps) {
        // A start at the ts of a statement must not replace the file that has its text.
        if (store.size(step.path()) == Store.ABSENT) {
          store.put(step.path(), step.source().getBytes(UTF_8));
        }
      }
      return;
    }
    long indexed = again ? indexed(store, last.directory()) : 0;
    for (Step step : steps) {
      publish(step, Layout.numberOf(step.fileName()) <= indexed);
    }
    if (Layout.numberOf(last.fileName()) > indexed) {
      store.put(Layout.indexFile(last.directory()), (last.fileName() + "\n").getBytes(UTF_8));
    }
  }

  /**
   * @param indexed whether the index has reached the file, which a loader may since have deleted
   */
  private void publish(Step step, boolean indexed) throws IOException {
    long staged = store.size(step.source());
    long published = store.size(step.path());
    if (staged == Store.ABSENT) {
      if (published != step.size() && !(indexed && published == Store.ABSENT)) {
        throw gone(step);
      }
    } else if (staged != step.size()) {
      throw gone(step);
    } else if (published == Store.ABSENT) {
      store.move(step.source(), step.path());
    } else if (published == staged && hasSameBytes(step)) {
      // An object store moves a file in two steps, and only the copy was done.
      store.delete(step.source());
    } else {
      throw Failures.permanent(
          "%s/%s exists already, with other rows, so something else writes under this prefix. Stop that. Then, to write the feed's rows again: %s"
              .formatted(location, step.path(), feed.upstream().resumeAdvice()));
    }
  }

  private boolean hasSameBytes(Step step) throws IOException {
    try (InputStream one = store.open(step.source());
        InputStream other = store.open(step.path())) {
      if (one == null || other == null) {
        throw new IOException(step.path() + " was changed while it was published");
      }
      for (long at = 0; at < step.size(); at += COMPARED_BYTES) {
        if (!Arrays.equals(one.readNBytes(COMPARED_BYTES), other.readNBytes(COMPARED_BYTES))) {
          return false;
        }
      }
      return true;
    }
  }

  private RuntimeException gone(Step step) {
    return Failures.permanent(
        "The rows for %s/%s are gone: their staged file %s is missing or cut short. %sRestore the feed's newest checkpoint if this was an older one. If not: %s"
            .formatted(
                location,
                step.path(),
                step.source(),
                location.isLocal()
                    ? "Every TaskManager must see the same directory, and nothing may delete from .tideline. "
                    : "Nothing may delete from .tideline. ",
                feed.upstream().resumeAdvice()));
  }
}
