package io.tideline.core.expression;

import io.tideline.codec.row.Row;
import io.tideline.core.expression.Type.Kind;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A part of an expression, with its type and the way to its value. SQL's NULL is null. */
record Term(Type type, Source source, Evaluator evaluator) {
  enum Source {
    /** TRUE or FALSE, which are 1 and 0 to all but JSON. */
    TRUTH_LITERAL,
    LITERAL,
    /** Computed from literals. */
    CONSTANT,
    ROW
  }

  interface Evaluator {
    /**
     * @param row null for a constant
     */
    @Nullable Object on(@Nullable Row row);
  }

  /** Computes from operands of which none is NULL. */
  interface Formula {
    @Nullable Object of(Object[] values);
  }

  static Term literal(Type type, @Nullable Object value) {
    return new Term(type, Source.LITERAL, row -> value);
  }

  /** One that is computed once if all its operands are constant. */
  static Term of(Type type, List<Term> operands, Evaluator evaluator) {
    if (operands.stream().allMatch(Term::isConstant)) {
      Object value = evaluator.on(null);
      return new Term(type, Source.CONSTANT, row -> value);
    }
    return new Term(type, Source.ROW, evaluator);
  }

  /** One that is NULL if any operand is. */
  static Term strict(Type type, List<Term> operands, Formula formula) {
    return of(
        type,
        operands,
        row -> {
          Object[] values = new Object[operands.size()];
          for (int i = 0; i < values.length; i++) {
            Object value = operands.get(i).on(row);
            if (value == null) {
              return null;
            }
            values[i] = value;
          }
          return formula.of(values);
        });
  }

  Term map(Type result, Function<Object, @Nullable Object> function) {
    return strict(result, List.of(this), values -> function.apply(values[0]));
  }

  @Nullable Object on(@Nullable Row row) {
    return evaluator.on(row);
  }

  /** Null unless it is a constant other than NULL. */
  @Nullable Object constant() {
    return isConstant() ? on(null) : null;
  }

  boolean isConstant() {
    return source != Source.ROW;
  }

  boolean is(Kind kind) {
    return type.kind() == kind;
  }
}
