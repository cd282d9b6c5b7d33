package io.tideline.source.event;

/** A record of the source. */
public sealed interface FeedEvent permits TableBatch, TableRetired, Progress {
  /** The table name that the stream is keyed by. */
  String name();
}
