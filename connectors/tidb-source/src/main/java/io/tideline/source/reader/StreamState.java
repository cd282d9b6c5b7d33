package io.tideline.source.reader;

/**
 * The life of a {@link TableStream}. It is not stored: a restored stream starts as {@link #OPENING}
 * and finds its state again from its split and the schema changes that it is sent.
 */
enum StreamState {
  /** Nothing is pulled yet: the schema changes up to the stream's position have not all come. */
  OPENING,

  /** A slice of the table's existing rows is owed. No change is released until it has ended. */
  LOADING,

  /** Rows are pulled and released up to the next schema change. Only a poll moves the position. */
  STREAMING,

  /**
   * Streaming, with no schema change or snapshot ahead. While no row waits, the position follows
   * the resolved ts without polls, which keeps idle tables cheap.
   */
  STEADY,

  /** All rows before the next schema change are emitted, and that change waits for another name. */
  AWAITING_BARRIER;

  enum Event {
    /** The stream has a table whose snapshot is wanted or running. */
    ROWS_OWED,
    /** The stream has opened, passed a schema change or ended a snapshot, and owes no rows. */
    NO_ROWS_OWED,
    /** The enumerator has sent a schema change of the name. */
    CHANGE_QUEUED,
    /** The next schema change is due, but no completed checkpoint holds one of its barriers. */
    BARRIER_MISSING,
    /** A poll has ended with no schema change queued and no existing rows owed. */
    NOTHING_AHEAD
  }

  StreamState after(Event event) {
    return switch (event) {
      case ROWS_OWED -> LOADING;
      case NO_ROWS_OWED -> STREAMING;
      case CHANGE_QUEUED -> this == STEADY ? STREAMING : this;
      case BARRIER_MISSING -> AWAITING_BARRIER;
      case NOTHING_AHEAD -> this == STREAMING ? STEADY : this;
    };
  }
}
