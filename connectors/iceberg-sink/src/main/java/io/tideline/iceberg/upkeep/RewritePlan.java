package io.tideline.iceberg.upkeep;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Chooses the data files that are worth rewriting. */
final class RewritePlan {
  /** A file is rewritten once so large a share of its rows is deleted. */
  private static final double MOST_DELETED = 0.2;

  /** Files below this size are always merged: opening one costs more than copying it. */
  private static final long TINY_BYTES = 1 << 20;

  /**
   * @param deleted the share of its rows
   */
  record Candidate<F>(F file, long bytes, double deleted) {
    long liveBytes() {
      return (long) (bytes * (1 - deleted));
    }
  }

  private RewritePlan() {}

  /**
   * Of one partition's files. A file joins a merge only when the smaller ones together match its
   * size, so each merge at least doubles the file that a row is in.
   */
  static <F> List<F> choose(List<Candidate<F>> files, long targetBytes) {
    List<Candidate<F>> bySize =
        files.stream().sorted(Comparator.comparingLong(Candidate::liveBytes)).toList();
    int merged = 0;
    long smaller = 0;
    for (int i = 0; i < bySize.size() && bySize.get(i).liveBytes() < targetBytes / 2; i++) {
      long bytes = bySize.get(i).liveBytes();
      if (i > 0 && bytes <= Math.max(smaller, TINY_BYTES)) {
        merged = i + 1;
      }
      smaller += bytes;
    }
    List<F> chosen = new ArrayList<>();
    for (int i = 0; i < bySize.size(); i++) {
      Candidate<F> file = bySize.get(i);
      if (i < merged
          || file.deleted() >= MOST_DELETED
          || (file.deleted() > 0 && file.bytes() < TINY_BYTES)) {
        chosen.add(file.file());
      }
    }
    return chosen;
  }
}
