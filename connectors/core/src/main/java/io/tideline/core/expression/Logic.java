package io.tideline.core.expression;

import io.tideline.core.expression.Type.Kind;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Logic with three values: true, false and NULL. */
final class Logic {
  private Logic() {}

  static BigDecimal of(boolean truth) {
    return truth ? BigDecimal.ONE : BigDecimal.ZERO;
  }

  static boolean isCondition(Type type) {
    return type.isNumber() || type.kind() == Kind.BIT || type.kind() == Kind.NULL;
  }

  static boolean isTrue(@Nullable Object value) {
    return value instanceof BigDecimal exact
        ? exact.signum() != 0
        : value != null && (double) value != 0;
  }

  static Term junction(Call call) {
    return junction(call.all(Logic::isCondition), call.name().equals("OR"));
  }

  /**
   * @param decisive the truth of one operand that decides the whole: true for OR, false for AND
   */
  static Term junction(List<Term> operands, boolean decisive) {
    return Term.of(
        Type.INTEGER,
        operands,
        row -> {
          boolean unknown = false;
          for (Term operand : operands) {
            Object value = operand.on(row);
            if (value == null) {
              unknown = true;
            } else if (isTrue(value) == decisive) {
              return of(decisive);
            }
          }
          return unknown ? null : of(!decisive);
        });
  }

  static Term xor(Call call) {
    return Term.strict(
        Type.INTEGER, call.all(Logic::isCondition), both -> of(isTrue(both[0]) != isTrue(both[1])));
  }

  static Term not(Call call) {
    return call.get(0, Logic::isCondition).map(Type.INTEGER, value -> of(!isTrue(value)));
  }

  static Term is(Call call) {
    Term operand = call.get(0, Logic::isCondition);
    boolean wanted = call.name().equals("IS TRUE");
    return Term.of(
        Type.INTEGER,
        call.operands(),
        row -> {
          Object value = operand.on(row);
          return of(value != null && isTrue(value) == wanted);
        });
  }

  static Term isNull(Call call) {
    Term operand = call.get(0, type -> type.kind() != Kind.INTERVAL);
    return Term.of(Type.INTEGER, call.operands(), row -> of(operand.on(row) == null));
  }
}
