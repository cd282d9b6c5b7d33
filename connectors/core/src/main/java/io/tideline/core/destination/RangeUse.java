package io.tideline.core.destination;

/** What a destination makes of the key ranges of a table that is cut. */
public enum RangeUse {
  /** It writes each on its own, and has its own way to spread the writing of one. */
  APART,

  /** It writes each on its own, and the source deals the last to shards. */
  APART_IN_SHARDS,

  /** It joins the ranges and shards into one table again. */
  JOINED_FROM_SHARDS
}
