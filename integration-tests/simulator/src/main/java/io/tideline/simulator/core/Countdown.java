package io.tideline.simulator.core;

/** Makes the next few occurrences of something go wrong. */
public final class Countdown {
  private int left;

  public void set(int times) {
    left = times;
  }

  /** Whether this occurrence is one of them. */
  public boolean take() {
    if (left == 0) {
      return false;
    }
    left--;
    return true;
  }
}
