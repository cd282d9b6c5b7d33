package io.tideline.simulator.tidb;

import java.util.List;

/** An index, over whole columns given by id. */
record IndexInfo(long id, String name, List<Long> columns, boolean unique, State state) {
  static final String PRIMARY = "PRIMARY";

  boolean isPrimary() {
    return name.equals(PRIMARY);
  }

  IndexInfo in(State newState) {
    return new IndexInfo(id, name, columns, unique, newState);
  }
}
