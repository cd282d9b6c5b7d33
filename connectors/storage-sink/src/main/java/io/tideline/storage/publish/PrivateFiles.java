package io.tideline.storage.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.core.Failures;
import io.tideline.state.Position;
import io.tideline.storage.config.Location;
import io.tideline.storage.store.Drafts;
import io.tideline.storage.store.Store;
import io.tideline.storage.store.Workers;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a feed keeps in {@code .tideline} under its prefix.
 *
 * <ul>
 *   <li>{@code claim-EPOCH-FEED}: a job has begun to publish, and every older one must stop.
 *   <li>{@code manifest-EPOCH}: that job's newest {@link Manifest}.
 *   <li>{@code staged/EPOCH-WRITER-N}: a data file that waits for its name.
 * </ul>
 */
public final class PrivateFiles {
  private static final String HERE = Store.PRIVATE + "/";
  private static final String STAGED = HERE + "staged";
  private static final Pattern CLAIM = Pattern.compile("claim-(\\d{1,19})-(.+)");
  private static final Pattern MANIFEST = Pattern.compile("manifest-(\\d{1,19})");
  private static final Pattern STAGED_FILE = Pattern.compile("(\\d{1,19})-(.+)-\\d+");

  private final Store store;
  private final Location location;
  private final String feedId;
  private final long epoch;

  public PrivateFiles(Store store, Location location, String feedId, long epoch) {
    this.store = store;
    this.location = location;
    this.feedId = feedId;
    this.epoch = epoch;
  }

  /** The ids of the feeds that write under a prefix, or did and were not removed. */
  public static List<String> feedsOf(Store store) throws IOException {
    return matching(CLAIM, store.list(Store.PRIVATE))
        .map(claim -> claim.group(2))
        .distinct()
        .toList();
  }

  public static String taken(Location location, String otherFeed) {
    return "%s belongs to the feed %s, and two feeds cannot share one metadata file. Use another prefix, or remove that feed with tideline remove, which keeps its files."
        .formatted(location, otherFeed);
  }

  /** Returns whether the feed had anything there. Another feed's files stay. */
  public static boolean remove(Store store, Workers workers, String feedId)
      throws IOException, InterruptedException {
    if (feedsOf(store).stream().anyMatch(id -> !id.equals(feedId))) {
      return false;
    }
    List<String> names = store.list(Store.PRIVATE);
    for (String name : store.list(STAGED)) {
      workers.start(() -> store.delete(STAGED + "/" + name));
    }
    workers.await();
    for (String name : names) {
      store.delete(HERE + name);
    }
    store.delete(Store.PRIVATE);
    return !names.isEmpty();
  }

  public String stagedPath(String writer, long number) {
    return STAGED + "/" + epoch + "-" + writer + "-" + number;
  }

  /** By name, the position up to which an earlier job has published what the source sends again. */
  public Map<String, Position> publishedAhead() throws IOException {
    Map<String, Position> ahead = new HashMap<>();
    Manifest manifest = read(epoch);
    if (manifest != null) {
      manifest
          .names()
          .forEach(
              (name, state) -> {
                if (state.ahead()) {
                  ahead.put(name, state.position());
                }
              });
    }
    return ahead;
  }

  /**
   * Ends this job if another feed or a newer job has claimed the prefix. Returns whether this one
   * has.
   */
  boolean requireNewest() throws IOException {
    boolean claimed = false;
    for (Matcher claim : matching(CLAIM, store.list(Store.PRIVATE)).toList()) {
      if (!claim.group(2).equals(feedId)) {
        throw Failures.permanent(taken(location, claim.group(2)));
      }
      if (epochOf(claim) > epoch) {
        throw Failures.permanent(
            "A newer job of the feed %s writes to %s, so this one ends. Keep the newer one."
                .formatted(feedId, location));
      }
      claimed |= epochOf(claim) == epoch;
    }
    return claimed;
  }

  void claim() throws IOException {
    store.put(HERE + "claim-" + epoch + "-" + feedId, (feedId + "\n").getBytes(UTF_8));
  }

  /** That of the newest job that has written one. */
  @Nullable Manifest newestManifest() throws IOException {
    OptionalLong newest =
        matching(MANIFEST, store.list(Store.PRIVATE)).mapToLong(PrivateFiles::epochOf).max();
    return newest.isPresent() ? read(newest.getAsLong()) : null;
  }

  void write(Manifest manifest) throws IOException {
    store.put(HERE + "manifest-" + epoch, Manifest.FORMAT.pack(manifest));
  }

  /** An older job that still runs can publish nothing after this, as its staged files are gone. */
  void deleteOfOlderJobs(Workers workers) throws IOException, InterruptedException {
    deleteStaged(workers, file -> epochOf(file) < epoch);
    List<String> names = store.list(Store.PRIVATE);
    for (Matcher file : Stream.concat(matching(CLAIM, names), matching(MANIFEST, names)).toList()) {
      if (epochOf(file) < epoch) {
        store.delete(HERE + file.group());
      }
    }
    for (String name : names) {
      if (Drafts.isOne(name)) {
        store.delete(HERE + name);
      }
    }
  }

  /** Deletes what this job's writers staged before it last restarted. */
  void deleteOfOtherWriters(Workers workers, Set<String> running)
      throws IOException, InterruptedException {
    deleteStaged(workers, file -> epochOf(file) <= epoch && !running.contains(file.group(2)));
  }

  private void deleteStaged(Workers workers, Predicate<Matcher> unwanted)
      throws IOException, InterruptedException {
    for (Matcher file : matching(STAGED_FILE, store.list(STAGED)).filter(unwanted).toList()) {
      workers.start(() -> store.delete(STAGED + "/" + file.group()));
    }
    workers.await();
  }

  private @Nullable Manifest read(long ofEpoch) throws IOException {
    byte[] bytes = store.read(HERE + "manifest-" + ofEpoch);
    return bytes == null ? null : Manifest.FORMAT.unpack(bytes);
  }

  private static Stream<Matcher> matching(Pattern pattern, List<String> names) {
    return names.stream().map(pattern::matcher).filter(Matcher::matches);
  }

  private static long epochOf(Matcher file) {
    return Long.parseLong(file.group(1));
  }
}
