package io.tideline.source.enumerator;

import io.tideline.source.event.LoadProgress;
import io.tideline.source.split.SnapshotId;
import io.tideline.source.transport.Messages.Scanned;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Counts the regions and rows of snapshots, for display. Nothing that is sent depends on it. */
final class LoadMeter {
  private static final int TABLES_SHOWN = 10;

  private static final class Tally {
    long beganMillis;
    long regionsDealt;
    long regionsRead;
    long rows;

    /** Read before the last restart. They count as done, but not toward the rate. */
    long regionsEarlier;

    long regionsLeft() {
      return regionsDealt - regionsRead;
    }
  }

  private final InstantSource clock;
  private final Map<SnapshotId, Tally> owed = new HashMap<>();
  private Tally whole = new Tally();

  LoadMeter(InstantSource clock) {
    this.clock = clock;
  }

  void onOwed(SnapshotId id) {
    owed.computeIfAbsent(id, unused -> new Tally());
  }

  void onDealt(SnapshotId id, int regions) {
    onOwed(id);
    update(
        id,
        tally -> {
          if (tally.regionsDealt == 0) {
            tally.beganMillis = clock.millis();
          }
          tally.regionsDealt += regions;
        });
  }

  /** Takes the size of a table whose restored shares hold only the regions that were left. */
  void onCounted(SnapshotId id, int regions) {
    Tally table = owed.get(id);
    long earlier = table == null ? 0 : Math.max(0, regions - table.regionsDealt);
    update(id, tally -> tally.regionsEarlier += earlier);
  }

  void onScanned(SnapshotId id, Scanned scanned) {
    update(
        id,
        tally -> {
          tally.regionsRead += scanned.regions();
          tally.rows += scanned.rows();
        });
  }

  void onFinished(SnapshotId id) {
    owed.remove(id);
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
                        (Map.Entry<SnapshotId, Tally> table) -> -table.getValue().regionsLeft())
                    .thenComparing(table -> table.getKey().name()))
            .limit(TABLES_SHOWN)
            .map(table -> part(table.getKey().name(), table.getValue(), true))
            .toList();
    boolean allDealt = owed.values().stream().allMatch(tally -> tally.regionsDealt > 0);
    return new LoadProgress(owed.size(), part("", whole, allDealt), largest);
  }

  private void update(SnapshotId id, Consumer<Tally> change) {
    Tally table = owed.get(id);
    if (table != null) {
      change.accept(table);
      change.accept(whole);
    }
  }

  private LoadProgress.Part part(String name, Tally tally, boolean sizeKnown) {
    double seconds = Math.max(1, clock.millis() - tally.beganMillis) / 1000.0;
    return new LoadProgress.Part(
        name,
        tally.regionsEarlier + tally.regionsDealt,
        tally.regionsEarlier + tally.regionsRead,
        Math.round(tally.rows / seconds),
        sizeKnown && tally.regionsRead > 0
            ? Math.round(seconds * tally.regionsLeft() / tally.regionsRead)
            : LoadProgress.UNKNOWN);
  }
}
