package io.tideline.core.rules;

import io.tideline.codec.CodecException;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.row.Row;
import io.tideline.codec.row.RowDecoder;
import io.tideline.codec.schema.TableInfo;
import io.tideline.core.Failures;
import io.tideline.core.expression.EvaluationException;
import io.tideline.core.expression.Expression;
import io.tideline.core.rules.ValueRule.Image;
import io.tideline.state.RawRow;
import io.tideline.tikv.Tso;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The event filters, applied to the rows of one version of a table. */
public final class RowFilter {
  private record Compiled(ValueRule rule, Expression expression) {}

  private final String name;
  private final RowEvents events;
  private final Map<Image, List<Compiled>> expressions = new EnumMap<>(Image.class);
  private @Nullable RowDecoder decoder;

  /** Ends the feed if a value expression does not fit the table. */
  public RowFilter(TableRules rules, String name, TableDefinition definition) {
    this.name = name;
    TableInfo table = TableInfo.parse(definition.json());
    events = rules.eventsOf(table.sourceName(definition.database()));
    for (ValueRule rule : events.values()) {
      try {
        expressions
            .computeIfAbsent(rule.image(), unused -> new ArrayList<>())
            .add(new Compiled(rule, rule.compile(name, definition, problem -> {})));
        decoder = decoder == null ? new RowDecoder(table, rule.decoding().zone()) : decoder;
      } catch (CodecException e) {
        throw rule.decoding().badTable(name, e);
      } catch (UnfitTableException e) {
        throw Failures.permanent(
            e.getMessage()
                + " To go on, make the setting a list, [\"the expression so far\", \"one that fits the table now\"], and resume."
                + " Rows are judged by the first that fits their version of the table; \"false\" fits all, and drops nothing.");
      }
    }
  }

  public boolean admitsAll() {
    return events.equals(RowEvents.ALL);
  }

  /** A half of an update must have both values if an expression judges updates. */
  public boolean admits(RawRow row) {
    if (!events.admit(row)) {
      return false;
    }
    byte[] before = row.oldValue();
    byte[] after = row.value();
    if (row.halfOfUpdate() || (before != null && after != null)) {
      return !drops(Image.BEFORE_UPDATE, row, before) && !drops(Image.AFTER_UPDATE, row, after);
    }
    return before == null ? !drops(Image.INSERTED, row, after) : !drops(Image.DELETED, row, before);
  }

  private boolean drops(Image image, RawRow change, byte @Nullable [] value) {
    Row row = null;
    for (Compiled compiled : expressions.getOrDefault(image, List.of())) {
      ValueRule rule = compiled.rule;
      try {
        if (row == null) {
          long millis = Tso.millis(change.position().commitTs());
          row =
              Objects.requireNonNull(decoder)
                  .decode(change.key(), Objects.requireNonNull(value), millis);
        }
        if (compiled.expression.holdsFor(row)) {
          return true;
        }
      } catch (CodecException e) {
        throw rule.decoding()
            .badRow(
                name,
                change.position(),
                "cannot be decoded: " + e.getMessage() + ". Report this with the TiDB version");
      } catch (EvaluationException e) {
        throw rule.decoding()
            .badRow(
                name,
                change.position(),
                "cannot be judged by %s: %s. Change the expression, and resume"
                    .formatted(rule.place(), e.getMessage()));
      }
    }
    return false;
  }
}
