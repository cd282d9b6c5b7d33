package io.tideline.sql;

import io.tideline.codec.schema.Names;
import io.tideline.source.decoded.CatalogBrowser;
import io.tideline.source.decoded.FeedOptions;
import io.tideline.source.decoded.TableVersion;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.FactoryUtil;

/** {@code 'connector' = 'tideline'}. It holds the declaration against the table, at planning. */
@Internal
public final class TidelineTableFactory implements DynamicTableSourceFactory {
  static final String IDENTIFIER = "tideline";
  static final ConfigOption<String> DATABASE_NAME =
      ConfigOptions.key("database-name").stringType().noDefaultValue();
  static final ConfigOption<String> TABLE_NAME =
      ConfigOptions.key("table-name").stringType().noDefaultValue();

  /** They tune tidb-cdc's client, and cannot change a row. */
  private static final String IGNORED_PREFIX = "tikv.";

  @Override
  public String factoryIdentifier() {
    return IDENTIFIER;
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of(FeedOptions.PD_ADDRESSES, DATABASE_NAME, TABLE_NAME);
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    Set<ConfigOption<?>> options = new HashSet<>(FeedOptions.OPTIONAL);
    options.addAll(LookupCaching.OPTIONS);
    return options;
  }

  @Override
  public DynamicTableSource createDynamicTableSource(Context context) {
    FactoryUtil.TableFactoryHelper helper = FactoryUtil.createTableFactoryHelper(this, context);
    helper.validateExcept(IGNORED_PREFIX);
    ReadableConfig given = helper.getOptions();
    FeedOptions options = new FeedOptions(given);

    TableVersion table = find(options, given.get(DATABASE_NAME), given.get(TABLE_NAME));
    TidelineTableSource source =
        new TidelineTableSource(
            options,
            table,
            context.getCatalogTable().getResolvedSchema(),
            context.getConfiguration(),
            LookupCaching.of(given));
    List<String> mismatches = source.query().mismatches(table);
    if (!mismatches.isEmpty()) {
      throw new ValidationException(
          "Table %s does not fit its declaration: %s."
              .formatted(table, String.join("; ", mismatches)));
    }
    return source;
  }

  private static TableVersion find(FeedOptions options, String database, String name) {
    try (CatalogBrowser catalog = options.browse()) {
      TableVersion table = catalog.table(database, name);
      if (table == null) {
        throw new ValidationException(
            "TiDB has no table %s. Give the plain names of one table; views and system tables cannot be read."
                .formatted(Names.quoted(database, name)));
      }
      return table;
    }
  }
}
