package io.tideline.simulator.tidb;

import java.util.List;

/** A database. It exists in the catalog unless its state is NONE. */
final class Database {
  final long id;
  String name;
  State state = State.NONE;

  /** The tables that went with it when it was dropped. */
  List<Table> droppedTables = List.of();

  Database(long id, String name) {
    this.id = id;
    this.name = name;
  }

  /** The name of its meta hash, and of its field in {@code DBs}. */
  String hash() {
    return "DB:" + id;
  }
}
