package io.tideline.source.settings;

import java.io.Serializable;

/**
 * The bytes a second at which existing rows are read from one store.
 *
 * @param base however busy the store is
 * @param cap while its reads do not queue up
 */
public record ScanRate(double base, double cap) implements Serializable {
  private static final long MOST_BASE = 32 << 20;

  /** That of all readers together. */
  public static ScanRate upTo(long cap) {
    return new ScanRate((double) Math.min(MOST_BASE, cap), (double) cap);
  }

  public ScanRate sharedBy(int readers) {
    return new ScanRate(base / readers, cap / readers);
  }
}
