package io.tideline.iceberg.write;

import io.tideline.codec.catalog.DdlType;
import io.tideline.codec.catalog.ReloadRule;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.schema.Names;
import io.tideline.codec.schema.TableInfo;
import io.tideline.codec.schema.TableName;
import io.tideline.core.rules.TableRules;
import io.tideline.core.rules.TableView;
import io.tideline.core.rules.UnfitTableException;
import io.tideline.iceberg.config.IcebergSettings;
import io.tideline.iceberg.config.TableLayout;
import io.tideline.iceberg.types.Evolution;
import io.tideline.iceberg.types.TableMapping;
import java.util.Arrays;

/** The schema changes that Iceberg cannot express. The source sends such a table's rows anew. */
public record Reloads(IcebergSettings settings) implements ReloadRule {
  @Override
  public boolean reloads(DdlType type, TableDefinition before, TableDefinition after) {
    TableInfo old = TableInfo.parse(before.json());
    TableInfo now = TableInfo.parse(after.json());
    return switch (type) {
      case TRUNCATE_TABLE -> false;
      case EXCHANGE_PARTITION -> true;
      case DROP_PARTITION, TRUNCATE_PARTITION -> changesRows(after.database(), old, now);
      default -> {
        if (!Names.quoted(before.database(), old.name())
            .equals(Names.quoted(after.database(), now.name()))) {
          yield !movesWhole(old.sourceName(before.database()), after.database(), now);
        }
        // A row names its partition, and repartitioning moves rows without changing them.
        yield !now.physicalIds().containsAll(old.physicalIds())
            || changesRows(after.database(), old, now);
      }
    };
  }

  @Override
  public boolean reloadsToBackfill(TableDefinition table) {
    try {
      return settings.rules().viewOf(table.database(), TableInfo.parse(table.json())).rangeColumn()
          == null;
    } catch (UnfitTableException e) {
      // The table's next row ends the feed.
      return false;
    }
  }

  /** Whether a renamed table's Iceberg table can be renamed too. */
  boolean movesWhole(TableName formerSource, String database, TableInfo table) {
    TableRules rules = settings.rules();
    try {
      TableView before = rules.viewOf(database, table, formerSource);
      TableView after = rules.viewOf(database, table);
      return settings.catalog().canRename()
          && Arrays.equals(before.shown(), after.shown())
          && before.masks().equals(after.masks());
    } catch (UnfitTableException e) {
      return false;
    }
  }

  private boolean changesRows(String database, TableInfo old, TableInfo now) {
    try {
      TableView before = settings.rules().viewOf(database, old);
      TableView after = settings.rules().viewOf(database, now);
      Evolution evolution = Evolution.between(before, after);
      TableLayout layout = settings.layoutOf(before.source());
      return evolution == null
          || !evolution.fits(layout.spec(TableMapping.of(before).schema(), unfit -> {}))
          || evolution.newNames().stream().anyMatch(layout::namesField);
    } catch (UnfitTableException e) {
      // The sink ends the feed at this change, once all before it is published.
      return false;
    }
  }
}
