package io.tideline.core.rules;

import io.tideline.state.RawRow;

/** The kinds of row change that the event filters let through for one table. */
public record RowEvents(boolean inserts, boolean updates, boolean deletes) {
  public static final RowEvents ALL = new RowEvents(true, true, true);

  /** Filters judge the statement's change, so both halves of an update pass or neither. */
  public boolean admit(RawRow row) {
    if (row.halfOfUpdate()) {
      return updates;
    }
    return row.oldValue() == null ? inserts : row.value() == null ? deletes : updates;
  }
}
