package io.tideline.simulator.feed;

/** The points at which a subscription can be held up. */
public enum Stall {
  SCAN_SLOT,
  SCAN_ROWS,
  RESOLVED_TS,
  DELIVERY
}
