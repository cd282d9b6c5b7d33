package io.tideline.job.config;

import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.schema.TableInfo;
import io.tideline.core.rules.UnfitTableException;
import io.tideline.core.rules.ValueRule;
import io.tideline.core.settings.BadInputException;
import io.tideline.source.enumerator.CatalogScan;
import io.tideline.tikv.cluster.TikvCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Holds the value expressions of event filters against the tables that a feed captures.
 *
 * @param errors the expressions that would end the feed at a table's first row
 * @param warnings the alternatives that are passed over, as a mistyped one would be
 */
public record ExpressionReview(List<String> errors, List<String> warnings) {
  private static final int MOST_NAMED = 20;

  /** Reads the catalog as of {@code ts}, unless the file has no expressions. */
  public static ExpressionReview of(FeedConfig config, TikvCluster cluster, long ts) {
    boolean none =
        config.rules().eventFilters().stream().allMatch(filter -> filter.values().isEmpty());
    return of(config, none ? Map.of() : CatalogScan.at(ts, cluster, config.tables()).tables());
  }

  /**
   * @param tables by name
   */
  public static ExpressionReview of(FeedConfig config, Map<String, TableDefinition> tables) {
    List<String> errors = new ArrayList<>();
    List<String> warnings = new ArrayList<>();
    tables.forEach(
        (name, definition) -> {
          TableInfo table = TableInfo.parse(definition.json());
          if (!table.holdsRows()) {
            return;
          }
          for (ValueRule rule :
              config.rules().eventsOf(table.sourceName(definition.database())).values()) {
            try {
              rule.compile(
                  name,
                  definition,
                  problem ->
                      warnings.add(
                          "%s has an expression that does not fit table %s, so a later one applies: %s."
                              .formatted(rule.place(), name, problem)));
            } catch (UnfitTableException e) {
              errors.add(e.getMessage() + " Change the expression or its matcher.");
            }
          }
        });
    return new ExpressionReview(firstOf(errors), firstOf(warnings));
  }

  /**
   * @throws BadInputException if there are errors
   */
  public void require(Consumer<String> warn) {
    if (!errors.isEmpty()) {
      throw new BadInputException(String.join(" ", errors));
    }
    warnings.forEach(warn);
  }

  private static List<String> firstOf(List<String> all) {
    return all.size() <= MOST_NAMED
        ? all
        : Stream.concat(
                all.stream().limit(MOST_NAMED),
                Stream.of("The same goes for %d more.".formatted(all.size() - MOST_NAMED)))
            .toList();
  }
}
