package io.tideline.kafka.format;

import io.tideline.kafka.route.TopicRoute;

/** Hears of each table name that a DDL brings into the feed, before its first message is made. */
public interface Newcomers {
  /** May block. */
  void admit(TopicRoute route, long commitTs);

  /** Whether a table that comes without a DDL at this ts was unknown when the job was submitted. */
  default boolean isAfterSubmission(long commitTs) {
    return false;
  }
}
