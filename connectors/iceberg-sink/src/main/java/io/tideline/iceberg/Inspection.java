package io.tideline.iceberg;

import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.Names;
import io.tideline.codec.schema.TableInfo;
import io.tideline.core.destination.DestinationException;
import io.tideline.core.destination.Finding;
import io.tideline.core.destination.Findings;
import io.tideline.core.rules.TableView;
import io.tideline.core.rules.UnfitTableException;
import io.tideline.iceberg.config.IcebergSettings;
import io.tideline.iceberg.config.Lake;
import io.tideline.iceberg.config.Marks;
import io.tideline.iceberg.config.Parameter;
import io.tideline.iceberg.types.TableMapping;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/** Finds what would keep a feed from writing its tables, and changes none of them. */
final class Inspection {
  private static final String CATALOG = "Catalog";
  private static final String TABLES = "Tables";
  private static final int MOST_NAMES = 5;

  private final IcebergSettings settings;
  private final @Nullable String feedId;
  private final boolean loads;
  private final Findings findings = new Findings();

  /** By a sentence with a place for their names, the tables that it is about. */
  private final Map<String, List<String>> warnings = new LinkedHashMap<>();

  /**
   * @param feedId null for {@code tideline check}
   * @param loads whether the feed starts with existing rows
   */
  Inspection(IcebergSettings settings, @Nullable String feedId, boolean loads) {
    this.settings = settings;
    this.feedId = feedId;
    this.loads = loads;
  }

  List<Finding> run(Collection<TableDefinition> tables) {
    List<TableView> views = new ArrayList<>();
    for (TableDefinition table : tables) {
      try {
        TableView view = settings.rules().viewOf(table.database(), TableInfo.parse(table.json()));
        inspectDefinition(view);
        views.add(view);
      } catch (UnfitTableException e) {
        findings.error(TABLES, String.valueOf(e.getMessage()));
      }
    }
    try (Lake lake = settings.catalog().open()) {
      try {
        lake.probe();
        views.forEach(view -> inspectTarget(lake, view));
        findings.ok(CATALOG, "The catalog answers.");
      } catch (RuntimeException | LinkageError e) {
        throw lake.explained(e);
      }
    } catch (DestinationException e) {
      findings.error(CATALOG, String.valueOf(e.getMessage()));
    }
    warnings.forEach(
        (sentence, names) -> findings.warning(TABLES, sentence.formatted(listed(names))));
    return findings.list();
  }

  private void inspectDefinition(TableView view) {
    String name = Names.quoted(view.database(), view.table().name());
    PartitionSpec unused =
        settings
            .layoutOf(view.source())
            .spec(
                TableMapping.of(view).schema(),
                problem ->
                    findings.error(
                        TABLES,
                        "Table %s %s. Correct its entry in %s."
                            .formatted(name, problem, Parameter.TABLES)));
    for (ColumnInfo column : view.table().allColumns()) {
      if (column.isPublic() && column.virtual() && !column.hidden()) {
        warn(
            "Virtual columns have no stored values, and are left out: %s. Compute them in the query engine.",
            name + "." + Names.quoted(column.name()));
      }
    }
  }

  private void inspectTarget(Lake lake, TableView view) {
    TableIdentifier id = Lake.identifier(view.database(), view.table().name());
    Table table = lake.find(id);
    String owner = table == null ? null : table.properties().get(Marks.FEED);
    if (table == null || (owner == null && table.currentSnapshot() == null)) {
      if (!loads) {
        warn(
            "These Iceberg tables will lack the rows that TiDB has now: %s. Start with --startup initial to load them.",
            id.toString());
      }
    } else if (owner == null || (feedId != null && !owner.equals(feedId))) {
      findings.error(
          TABLES,
          "The Iceberg table %s %s. Drop or rename it, use another warehouse, or leave the table out with filter.rules."
              .formatted(
                  id,
                  owner == null ? "was not written by Tideline" : "belongs to the feed " + owner));
    } else if (feedId == null) {
      warn(
          "The feed "
              + owner.replace("%", "%%")
              + " has written %s. Only a feed of that id may go on with them.",
          id.toString());
    } else if (loads) {
      warn(
          "An earlier feed of this id has written %s. Their rows will be replaced by a new load.",
          id.toString());
    } else {
      String difference = TableMapping.of(view).differenceFrom(table.schema());
      if (difference != null) {
        findings.error(
            TABLES,
            "The Iceberg table %s does not match TiDB's: %s. Start with --startup initial to load it anew."
                .formatted(id, difference));
      }
    }
  }

  private void warn(String sentence, String name) {
    warnings.computeIfAbsent(sentence, unused -> new ArrayList<>()).add(name);
  }

  private static String listed(List<String> names) {
    return names.size() <= MOST_NAMES
        ? String.join(", ", names)
        : "%s and %d more"
            .formatted(String.join(", ", names.subList(0, MOST_NAMES)), names.size() - MOST_NAMES);
  }
}
