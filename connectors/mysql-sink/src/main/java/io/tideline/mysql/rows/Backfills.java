package io.tideline.mysql.rows;

import io.tideline.codec.catalog.Ddl;
import io.tideline.codec.catalog.DdlType;
import io.tideline.codec.catalog.ReloadRule;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.key.Handles;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.Names;
import io.tideline.codec.schema.TableInfo;
import io.tideline.codec.schema.TableName;
import io.tideline.core.rules.RowEvents;
import io.tideline.core.rules.TableView;
import io.tideline.core.rules.UnfitTableException;
import io.tideline.mysql.config.MysqlSettings;
import java.util.List;
import java.util.function.LongFunction;

/** How a table's rows are sent again, so that the target also loses those that TiDB lacks. */
public record Backfills(MysqlSettings settings) implements ReloadRule {
  @Override
  public boolean reloads(DdlType type, TableDefinition before, TableDefinition after) {
    return false;
  }

  @Override
  public boolean reloadsToBackfill(TableDefinition table) {
    try {
      TableView view = settings.rules().viewOf(table.database(), TableInfo.parse(table.json()));
      return view.identity().length == 0 || (mirrors(view) && view.rangeColumn() == null);
    } catch (UnfitTableException e) {
      // The table's next row ends the feed.
      return false;
    }
  }

  /** False where the settings let the target keep rows that TiDB does not have. */
  public boolean mirrors(TableView view) {
    TableName name = view.source();
    Ddl truncation =
        new Ddl(
            DdlType.TRUNCATE_TABLE.code(),
            name.database(),
            name.table(),
            "TRUNCATE TABLE " + name.quoted());
    return !settings.bdrMode()
        && settings.rules().eventsOf(name).equals(RowEvents.ALL)
        && !settings.rules().admittedSubjects(truncation).isEmpty();
  }

  /** The statements that delete the rows of a range, ahead of those that TiDB has there. */
  List<String> deletions(TableView view, Handles range) {
    ColumnInfo key = view.rangeColumn();
    if (key == null || !mirrors(view)) {
      return List.of();
    }
    boolean unsigned = key.type().unsigned();
    LongFunction<String> text = unsigned ? Long::toUnsignedString : Long::toString;
    return (unsigned ? range.splitAtZero() : List.of(range))
        .stream()
            .map(
                part ->
                    "DELETE FROM %s WHERE %s BETWEEN %s AND %s"
                        .formatted(
                            Names.quoted(view.database(), view.table().name()),
                            Names.quoted(key.name()),
                            text.apply(part.first()),
                            text.apply(part.last())))
            .toList();
  }
}
