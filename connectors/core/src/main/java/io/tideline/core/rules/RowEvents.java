package io.tideline.core.rules;

import io.tideline.state.RawRow;
import java.util.List;

/**
 * The kinds of row change that the event filters let through for one table.
 *
 * @param values the expressions that drop some changes of those kinds
 */
public record RowEvents(boolean inserts, boolean updates, boolean deletes, List<ValueRule> values) {
  /** Under any other, a copy of the table differs from it on purpose. */
  public static final RowEvents ALL = new RowEvents(true, true, true, List.of());

  /** Filters judge the statement's change, so both halves of an update pass or neither. */
  boolean admit(RawRow row) {
    if (row.halfOfUpdate()) {
      return updates;
    }
    return row.oldValue() == null ? inserts : row.value() == null ? deletes : updates;
  }
}
