package io.tideline.core.rules;

import io.tideline.codec.catalog.Ddl;
import io.tideline.codec.catalog.SchemaChange;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.Names;
import io.tideline.codec.schema.TableInfo;
import io.tideline.codec.schema.TableName;
import io.tideline.core.Failures;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Ends the feed at a rename, of a column or of its table, that would send masked values in the
 * clear.
 */
public final class MaskGuard {
  private MaskGuard() {}

  /**
   * @param before the table that the change's name had
   */
  public static void check(
      TableRules rules, @Nullable TableDefinition before, SchemaChange change) {
    if (rules.masks().isEmpty()) {
      return;
    }
    TableDefinition after = change.definition();
    if (before != null && after != null) {
      TableInfo old = TableInfo.parse(before.json());
      TableInfo now = TableInfo.parse(after.json());
      if (old.id() == now.id()) {
        compare(rules, old.sourceName(before.database()), old, after.database(), now);
      }
    }
    // The other names of a rename get no row until this one has announced it.
    Ddl ddl = change.ddl();
    if (ddl != null && change.joint()) {
      for (Ddl.Subject moved : ddl.tablesRenamedWithinFeed()) {
        compare(rules, moved.formerSource(), moved.table(), moved.database(), moved.table());
      }
    }
  }

  private static void compare(
      TableRules rules, TableName former, TableInfo old, String database, TableInfo now) {
    TableName source = now.sourceName(database);
    for (ColumnInfo was : old.rowColumns()) {
      long twin = old.twinOf(was).orElse(was).id();
      for (ColumnInfo column :
          rules.masks().maskOf(former, was) == null ? List.<ColumnInfo>of() : now.rowColumns()) {
        if ((column.id() == was.id() || column.id() == twin)
            && rules.masks().maskOf(source, column) == null
            && rules.selects(source, column)) {
          throw Failures.permanent(
              "The masked column %s.%s has become %s.%s, which no mask matches. Make sink.column-masks match both, or neither, and resume the feed."
                  .formatted(
                      former.quoted(),
                      Names.quoted(was.name()),
                      source.quoted(),
                      Names.quoted(column.name())));
        }
      }
    }
  }
}
