package io.tideline.source.event;

/** A record of the source. */
public sealed interface FeedEvent permits TableBatch, SnapshotBatch, TableRetired, Progress {
  /** What the stream is keyed by: a table's name, wherever order or state matters. */
  String key();
}
