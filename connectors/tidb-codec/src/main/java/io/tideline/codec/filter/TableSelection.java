package io.tideline.codec.filter;

import io.tideline.codec.schema.Names;
import io.tideline.codec.schema.TableInfo;
import io.tideline.codec.schema.TableName;
import java.io.Serializable;
import java.util.List;

/**
 * The tables that a feed asks for.
 *
 * @param forceReplicate whether to capture tables that have no usable key, too
 * @param withoutReplicated whether changes that another feed has written are left out
 */
public record TableSelection(
    TableFilter filter, boolean forceReplicate, boolean withoutReplicated, Routing routing)
    implements Serializable {
  public TableSelection(TableFilter filter, boolean forceReplicate) {
    this(filter, forceReplicate, false, Routing.NONE);
  }

  public TableSelection withRules(List<String> rules) {
    return new TableSelection(filter.with(rules), forceReplicate, withoutReplicated, routing);
  }

  /** What a feed does with a table. */
  public enum Verdict {
    CAPTURED,
    /** Asked for, but left out for want of a usable key. */
    SKIPPED,
    UNMATCHED
  }

  /** Whether it captures a table that a catalog has given out, and under the same name. */
  public boolean captures(String database, TableInfo table) {
    TableName source = table.sourceName(database);
    return judge(source.database(), source.table(), table.holdsRows(), table.hasUsableKey())
            == Verdict.CAPTURED
        && routing.targetOf(source).key().equals(Names.key(database, table.name()));
  }

  public Verdict judge(String database, String table, boolean holdsRows, boolean hasUsableKey) {
    if (!holdsRows || !filter.matches(database, table)) {
      return Verdict.UNMATCHED;
    }
    return forceReplicate || hasUsableKey ? Verdict.CAPTURED : Verdict.SKIPPED;
  }
}
