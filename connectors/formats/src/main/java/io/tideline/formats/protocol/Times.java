package io.tideline.formats.protocol;

/** The physical part of TiDB's timestamps. */
public final class Times {
  private static final int LOGICAL_BITS = 18;

  private Times() {}

  public static long epochMillis(long ts) {
    return ts >>> LOGICAL_BITS;
  }
}
