package io.tideline.harness.destination;

/** When a feed's connection to its destination breaks. */
public enum Cut {
  /** All connections, at once. */
  NOW,
  /** The next commit never reaches the server. */
  COMMIT_LOST,
  /** The next commit reaches the server some time after the feed has lost the connection. */
  COMMIT_LATE,
  /** The server carries out the next commit, and its answer is lost. */
  COMMIT_UNANSWERED,
  /** The feed loses the connection while the server runs the next DDL. */
  DDL_UNANSWERED
}
