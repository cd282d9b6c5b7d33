package io.tideline.core.rules;

import io.tideline.codec.catalog.TableDefinition;
import io.tideline.core.Decoding;
import io.tideline.core.expression.Expression;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * One value expression of an event filter. A change whose row it holds for is dropped.
 *
 * @param alternatives the first that fits a version of a table applies to it. A feed that is
 *     restored reads the rows before a DDL again, so one expression cannot always serve
 * @param place where the config file has it
 */
public record ValueRule(Image image, List<String> alternatives, String place, Decoding decoding)
    implements Serializable {
  /** The row that an expression sees, and its key in the config file. */
  public enum Image {
    INSERTED("ignore-insert-value-expr"),
    DELETED("ignore-delete-value-expr"),
    BEFORE_UPDATE("ignore-update-old-value-expr"),
    AFTER_UPDATE("ignore-update-new-value-expr");

    public final String key;

    Image(String key) {
      this.key = key;
    }
  }

  /**
   * @throws IllegalArgumentException if an expression could fit no table
   */
  public ValueRule {
    alternatives.forEach(Expression::checkSyntax);
  }

  /**
   * @param passedOver is told why each alternative before the one that fits does not
   * @throws UnfitTableException if none fits
   */
  public Expression compile(String name, TableDefinition table, Consumer<String> passedOver) {
    List<String> problems = new ArrayList<>();
    for (String text : alternatives) {
      try {
        Expression expression = Expression.condition(text, table.json());
        problems.forEach(passedOver);
        return expression;
      } catch (IllegalArgumentException e) {
        problems.add(String.valueOf(e.getMessage()));
      }
    }
    throw new UnfitTableException(
        "%s does not fit table %s: %s."
            .formatted(place, name, String.join(". Nor does the next: ", problems)));
  }
}
