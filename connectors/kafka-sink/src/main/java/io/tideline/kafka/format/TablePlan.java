package io.tideline.kafka.format;

import io.tideline.codec.schema.TableInfo;
import io.tideline.codec.schema.TableName;
import io.tideline.core.rules.TableRules;
import io.tideline.core.rules.TableView;
import io.tideline.core.rules.UnfitTableException;
import io.tideline.formats.protocol.FormatSettings.Integrity;
import io.tideline.formats.protocol.ProtocolName;
import io.tideline.kafka.config.SinkSettings;
import io.tideline.kafka.route.Partitioner;
import io.tideline.kafka.route.TopicRoute;

/** What a feed's settings mean for one version of a table. Making one connects to nothing. */
public record TablePlan(TableView view, TopicRoute route, Partitioner partitioner) {
  /** Whether a table could be unfit for these settings, or have a topic of its own. */
  public static boolean dependsOnTables(SinkSettings settings) {
    return !settings.rules().dispatchers().isEmpty()
        || !settings.rules().selectors().isEmpty()
        || !settings.rules().masks().isEmpty()
        || deletesAreKeys(settings);
  }

  /**
   * @throws UnfitTableException if its rows could not be sent as the settings ask
   */
  public static TablePlan of(SinkSettings settings, String database, TableInfo table) {
    TableRules rules = settings.rules();
    TableName source = table.sourceName(database);
    TableView view = rules.viewOf(database, table);
    boolean deletes = rules.eventsOf(source).deletes();
    boolean avro = settings.format().protocol() == ProtocolName.AVRO;
    if (view.key().length == 0 && deletes && deletesAreKeys(settings)) {
      throw view.unfit(
          "with %s a delete is only a key, and it has no primary key or NOT NULL unique key among the columns sent. Leave it out of filter.rules"
              .formatted(avro ? "avro" : "delete-only-output-handle-key-columns"));
    }
    if (!view.masks().isEmpty() && settings.format().integrity() != Integrity.UNCHECKED) {
      throw view.unfit(
          "its checksums are of the values that its masks hide. Set integrity-check-level to none");
    }
    return new TablePlan(
        view, settings.routes().routeOf(source), new Partitioner(view, rules.dispatcherOf(source)));
  }

  private static boolean deletesAreKeys(SinkSettings settings) {
    return settings.format().protocol() == ProtocolName.AVRO || settings.format().deleteOnlyKey();
  }
}
