package io.tideline.core.expression;

import io.tideline.codec.row.Row;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * A SQL expression, bound to one version of a table. It gives what TiDB's SELECT gives in the
 * default SQL mode. Whatever could give something else is refused when it is compiled.
 */
public final class Expression {
  private final Term term;

  private Expression(Term term) {
    this.term = term;
  }

  /**
   * Checks all that does not depend on a table.
   *
   * @throws IllegalArgumentException with the cause, and no full stop
   */
  public static void checkSyntax(String text) {
    Parser.parse(text);
  }

  /**
   * @param definition the table's JSON
   * @throws IllegalArgumentException with the cause, and no full stop
   */
  public static Expression compile(String text, byte[] definition) {
    try {
      return new Expression(new Scope(definition).bind(Parser.parse(text)));
    } catch (EvaluationException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }

  /** The same, for an expression that {@link #holdsFor} will be asked of. */
  public static Expression condition(String text, byte[] definition) {
    Expression expression = compile(text, definition);
    if (!expression.term.type().isInteger()) {
      throw new IllegalArgumentException(
          "it gives %s, and not true or false; compare that with something"
              .formatted(expression.term.type().kind()));
    }
    return expression;
  }

  /** As in TiCDC, only 1 counts: NULL does not, nor does 2. */
  public boolean holdsFor(Row row) {
    return valueOf(row) instanceof BigDecimal number && number.compareTo(BigDecimal.ONE) == 0;
  }

  /**
   * A {@link BigDecimal} for an exact number, a {@link Double}, or a {@link String}. A SQL string
   * has one char for each of its bytes.
   *
   * @throws EvaluationException where TiDB would fail, or its answer is not known
   */
  public @Nullable Object valueOf(Row row) {
    return term.on(row);
  }
}
