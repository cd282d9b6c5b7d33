package io.tideline.source.enumerator;

import io.tideline.source.event.LoadProgress;
import io.tideline.source.transport.Messages.Scanned;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/** Counts the regions and rows of snapshots, for display. Nothing that is sent depends on it. */
final class LoadMeter {
  private static final int TABLES_SHOWN = 10;

  private static final class Tally {
    boolean planned;
    long beganMillis;
    long regionsPlanned;
    long regionsRead;
    long rows;

    /** Read before the last restart. They count as done, but not toward the rate. */
    long regionsEarlier;

    long regionsLeft() {
      return regionsPlanned - regionsRead;
    }
  }

  private final InstantSource clock;
  private final Map<String, Tally> owed = new HashMap<>();
  private Tally whole = new Tally();

  LoadMeter(InstantSource clock) {
    this.clock = clock;
  }

  boolean owes(String name) {
    return owed.containsKey(name);
  }

  void onOwed(String name) {
    owed.computeIfAbsent(name, unused -> new Tally());
  }

  /**
   * Takes the count at the start of each slice. Regions split and merge, so the whole can change.
   */
  void onPlanned(String name, int regions, int left) {
    onOwed(name);
    Tally table = Objects.requireNonNull(owed.get(name));
    long more = left - table.regionsLeft();
    long earlier = table.planned ? 0 : Math.max(0, regions - left);
    update(
        name,
        tally -> {
          tally.beganMillis = tally.planned ? tally.beganMillis : clock.millis();
          tally.planned = true;
          tally.regionsPlanned += more;
          tally.regionsEarlier += earlier;
        });
  }

  void onScanned(String name, Scanned scanned) {
    update(
        name,
        tally -> {
          tally.regionsRead += scanned.regions();
          tally.rows += scanned.rows();
        });
  }

  void onFinished(String name) {
    Tally ended = owed.remove(name);
    // A table that is dropped or renamed leaves regions unread.
    whole.regionsPlanned -= ended == null ? 0 : ended.regionsLeft();
    if (owed.isEmpty()) {
      whole = new Tally();
    }
  }

  LoadProgress progress() {
    if (owed.isEmpty()) {
      return LoadProgress.NONE;
    }
    List<LoadProgress.Part> largest =
        owed.entrySet().stream()
            .sorted(
                Comparator.comparingLong(
                        (Map.Entry<String, Tally> table) -> -table.getValue().regionsLeft())
                    .thenComparing(Map.Entry::getKey))
            .limit(TABLES_SHOWN)
            .map(table -> part(table.getKey(), table.getValue(), true))
            .toList();
    boolean allPlanned = owed.values().stream().allMatch(tally -> tally.planned);
    return new LoadProgress(owed.size(), part("", whole, allPlanned), largest);
  }

  private void update(String name, Consumer<Tally> change) {
    Tally table = owed.get(name);
    if (table != null) {
      change.accept(table);
      change.accept(whole);
    }
  }

  private LoadProgress.Part part(String name, Tally tally, boolean sizeKnown) {
    double seconds = Math.max(1, clock.millis() - tally.beganMillis) / 1000.0;
    return new LoadProgress.Part(
        name,
        tally.regionsEarlier + tally.regionsPlanned,
        tally.regionsEarlier + tally.regionsRead,
        Math.round(tally.rows / seconds),
        sizeKnown && tally.regionsRead > 0
            ? Math.round(seconds * tally.regionsLeft() / tally.regionsRead)
            : LoadProgress.UNKNOWN);
  }
}
