package io.tideline.codec.filter;

import io.tideline.codec.schema.TableInfo;
import java.io.Serializable;

/**
 * The tables that a feed asks for.
 *
 * @param forceReplicate whether to capture tables that have no usable key, too
 */
public record TableSelection(TableFilter filter, boolean forceReplicate) implements Serializable {
  public boolean captures(String database, TableInfo table) {
    return table.holdsRows()
        && filter.matches(database, table.name())
        && (forceReplicate || table.hasUsableKey());
  }
}
