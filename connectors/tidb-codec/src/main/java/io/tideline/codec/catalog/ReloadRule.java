package io.tideline.codec.catalog;

import java.io.Serializable;

/**
 * Picks the schema changes that a destination cannot apply to the rows that it holds. The table's
 * rows are sent again after each. It must give the same answer in every job of a feed.
 */
public interface ReloadRule extends Serializable {
  /** A class, since a serialized lambda does not survive the connector jar's relocation. */
  record Never() implements ReloadRule {
    @Override
    public boolean reloads(DdlType type, TableDefinition before, TableDefinition after) {
      return false;
    }
  }

  /**
   * Asked when a captured table changes and stays captured, unless its rows are sent anyway.
   *
   * @param type {@link DdlType#UNKNOWN} if no job explains the change
   * @param before under its former name, if it is renamed
   */
  boolean reloads(DdlType type, TableDefinition before, TableDefinition after);

  /**
   * Whether a backfill must empty the table and load it anew, since the destination could not find
   * the rows that TiDB lacks in it.
   */
  default boolean reloadsToBackfill(TableDefinition table) {
    return false;
  }
}
