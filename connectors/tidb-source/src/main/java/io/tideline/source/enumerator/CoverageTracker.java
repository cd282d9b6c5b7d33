package io.tideline.source.enumerator;

import io.tideline.core.destination.Coverage;
import io.tideline.source.transport.Messages;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Joins what the readers report of their loads into the feed's {@link Coverage}. */
final class CoverageTracker {
  private long wholeFrom;
  private Coverage current;

  /** Until the readers have reported, any table may be loading. */
  CoverageTracker(LoadMarks stored) {
    wholeFrom = stored.wholeFrom();
    current = new Coverage(Coverage.NOT_YET, stored.othersTs(), null);
  }

  Coverage current() {
    return current;
  }

  LoadMarks marks(long sliceSteps) {
    return new LoadMarks(wholeFrom, current.othersTs(), sliceSteps);
  }

  /**
   * @param reports the latest of each reader
   * @param limit the feed stops above it, if it does
   */
  void onReports(List<Messages.Loads> reports, long globalCheckpoint, long limit) {
    List<String> loading = new ArrayList<>();
    boolean listed = true;
    long othersTs = limit;
    for (Messages.Loads report : reports) {
      Coverage own = report.coverage();
      wholeFrom = Math.max(wholeFrom, own.wholeFrom());
      othersTs = Math.min(othersTs, own.othersTs());
      listed &= own.loading() != null;
      loading.addAll(Objects.requireNonNullElse(own.loading(), List.of()));
    }
    othersTs = Math.max(othersTs, globalCheckpoint);
    long whole = reports.stream().anyMatch(Messages.Loads::partial) ? Coverage.NOT_YET : wholeFrom;
    // A table that has just ended a slice is behind for a moment, as all are after a restore.
    current =
        listed && othersTs >= Math.max(current.othersTs(), wholeFrom)
            ? new Coverage(whole, othersTs, loading)
            : new Coverage(whole, current.othersTs(), current.loading());
  }
}
