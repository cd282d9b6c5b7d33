package io.tideline.simulator.tidb;

/** The schema state of a database, table, column or index. */
enum State {
  NONE(0),
  DELETE_ONLY(1),
  WRITE_ONLY(2),
  WRITE_REORGANIZATION(3),
  DELETE_REORGANIZATION(4),
  PUBLIC(5),
  REPLICA_ONLY(6);

  final int code;

  State(int code) {
    this.code = code;
  }

  boolean takesWrites() {
    return this == WRITE_ONLY || this == WRITE_REORGANIZATION || this == PUBLIC;
  }
}
