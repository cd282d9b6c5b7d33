package io.tideline.core.expression;

import io.tideline.core.expression.Type.Kind;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Arithmetic. Integers and decimals are {@link BigDecimal}s, held to their types' ranges. */
final class Numbers {
  static final int MOST_SCALE = 30;
  static final String ROUND_IT = "put ROUND(..., digits) around the division";

  private static final int MOST_DIGITS = 65;

  /** TiDB's decimals are made of words of nine digits. */
  private static final int WORD = 9;

  /** The default of div_precision_increment. */
  private static final int DIVISION_DIGITS = 4;

  private Numbers() {}

  static BigDecimal unsigned(long bits) {
    return bits >= 0 ? BigDecimal.valueOf(bits) : new BigDecimal(Long.toUnsignedString(bits));
  }

  static boolean fits(BigDecimal value, Type type) {
    return switch (type.kind()) {
      case INTEGER -> value.toBigInteger().bitLength() < Long.SIZE;
      case UNSIGNED -> value.signum() >= 0 && value.toBigInteger().bitLength() <= Long.SIZE;
      default -> value.precision() <= MOST_DIGITS;
    };
  }

  /** By way of its text, since {@link BigDecimal#doubleValue} can be off by one bit in Java 17. */
  static double toDouble(Object number) {
    return number instanceof Double real ? real : Double.parseDouble(number.toString());
  }

  static Term asDouble(Call call, Term number) {
    if (number.type().inexact()) {
      throw call.refused(ROUND_IT);
    }
    return number.map(Type.DOUBLE, Numbers::toDouble);
  }

  /** Addition, subtraction and multiplication. */
  static Term arithmetic(Call call) {
    if (hasDouble(call)) {
      return real(
          call,
          switch (call.name()) {
            case "+" -> (a, b) -> a + b;
            case "-" -> (a, b) -> a - b;
            default -> (a, b) -> a * b;
          });
    }
    int left = call.get(0).type().scale();
    int right = call.get(1).type().scale();
    return switch (call.name()) {
      case "+" -> exact(call, resultOf(call, Math.max(left, right)), BigDecimal::add);
      case "-" -> exact(call, resultOf(call, Math.max(left, right)), BigDecimal::subtract);
      default -> multiply(call, resultOf(call, left + right));
    };
  }

  /** In TiDB, a negative integer times an unsigned one can wrap around without an error. */
  private static Term multiply(Call call, Type result) {
    if (result.mayBeInteger()
        && call.operands().stream()
            .noneMatch(
                term ->
                    term.is(Kind.INTEGER)
                        && term.constant() instanceof BigDecimal factor
                        && factor.signum() >= 0)) {
      throw call.refused("multiply one operand by 1.0 first");
    }
    return exact(call, result, BigDecimal::multiply);
  }

  /**
   * TiDB cuts a quotient off after a whole number of words, and rounds it only to show it. So 1 / 3
   * shows as 0.3333, and is compared as 0.333333333.
   */
  static Term divide(Call call) {
    if (hasDouble(call)) {
      return real(call, (a, b) -> b == 0 ? null : a / b);
    }
    requireKnownScales(call);
    int left = call.get(0).type().scale();
    int right = call.get(1).type().scale();
    int scale =
        wholeWords(Math.max(wholeWords(left) + wholeWords(right), left + right + DIVISION_DIGITS));
    return exact(
        call,
        decimal(call, scale, true),
        (a, b) -> b.signum() == 0 ? null : a.divide(b, scale, RoundingMode.DOWN));
  }

  static Term divideWhole(Call call) {
    call.all(Type::isInteger);
    return exact(
        call,
        resultOf(call, 0),
        (a, b) -> b.signum() == 0 ? null : a.divide(b, 0, RoundingMode.DOWN));
  }

  static Term remainder(Call call) {
    call.all(Type::isExact);
    requireKnownScales(call);
    Type result = resultOf(call, Math.max(call.get(0).type().scale(), call.get(1).type().scale()));
    return exact(
        call,
        result.isInteger() ? call.get(0).type() : result,
        (a, b) -> b.signum() == 0 ? null : a.remainder(b).setScale(result.scale()));
  }

  static Term bits(Call call) {
    call.all(type -> type.isInteger() || type.kind() == Kind.BIT);
    boolean and = call.name().equals("&");
    return exact(
        call,
        Type.UNSIGNED,
        (a, b) -> unsigned(and ? a.longValue() & b.longValue() : a.longValue() | b.longValue()));
  }

  static Term negate(Call call) {
    Term operand = call.get(0, Type::isNumber);
    if (operand.type().isInteger() && operand.constant() instanceof BigDecimal value) {
      Term negated = Literals.whole(value.negate());
      return new Term(
          negated.is(Kind.UNSIGNED) ? Type.decimal(0) : negated.type(),
          operand.source() == Term.Source.LITERAL ? Term.Source.LITERAL : Term.Source.CONSTANT,
          negated.evaluator());
    }
    Type type = operand.type().isInteger() ? Type.INTEGER : operand.type();
    Term negated =
        operand.map(
            type,
            value ->
                value instanceof BigDecimal exact
                    ? checked(call, exact.negate(), type)
                    : (Object) (-(double) value));
    return operand.source() == Term.Source.LITERAL
        ? Term.literal(type, negated.constant())
        : negated;
  }

  static Term abs(Call call) {
    Type type = call.get(0, Type::isNumber).type();
    return call.get(0)
        .map(
            type,
            value ->
                value instanceof BigDecimal exact
                    ? checked(call, exact.abs(), type)
                    : (Object) Math.abs((double) value));
  }

  /** FLOOR and CEIL. */
  static Term whole(Call call) {
    Term operand = call.get(0, Type::isNumber);
    boolean down = call.name().equals("FLOOR");
    if (operand.is(Kind.DOUBLE)) {
      return operand.map(
          Type.DOUBLE, value -> down ? Math.floor((double) value) : Math.ceil((double) value));
    }
    return operand.map(
        operand.type().isInteger() ? operand.type() : Type.WHOLE,
        value ->
            ((BigDecimal) value).setScale(0, down ? RoundingMode.FLOOR : RoundingMode.CEILING));
  }

  static Term round(Call call) {
    Term operand =
        call.get(0, type -> type.kind() == Kind.DECIMAL || (type.isInteger() && call.size() == 1));
    Object digits = call.size() == 1 ? BigDecimal.ZERO : call.get(1, Type::isInteger).constant();
    if (!(digits instanceof BigDecimal count)
        || count.signum() < 0
        || count.compareTo(BigDecimal.valueOf(MOST_SCALE)) > 0) {
      throw call.refused("give the digits as a number from 0 to " + MOST_SCALE);
    }
    Type type = operand.type().isWhole() ? operand.type() : Type.decimal(count.intValue());
    return operand.map(
        type,
        value ->
            checked(call, ((BigDecimal) value).setScale(type.scale(), RoundingMode.HALF_UP), type));
  }

  private static boolean hasDouble(Call call) {
    return call.all(Type::isNumber).stream().anyMatch(term -> term.is(Kind.DOUBLE));
  }

  private static void requireKnownScales(Call call) {
    if (call.operands().stream().anyMatch(term -> term.type().inexact())) {
      throw call.refused(ROUND_IT);
    }
  }

  private static Type resultOf(Call call, int scale) {
    Type left = call.get(0).type();
    Type right = call.get(1).type();
    if (left.isInteger() && right.isInteger()) {
      return left.equals(right) ? left : Type.UNSIGNED;
    }
    return left.isWhole() && right.isWhole()
        ? Type.WHOLE
        : decimal(call, scale, left.inexact() || right.inexact());
  }

  private static Type decimal(Call call, int scale, boolean inexact) {
    if (scale > MOST_SCALE) {
      throw call.refused(
          "the result would have over %d digits after the point, so ROUND an operand"
              .formatted(MOST_SCALE));
    }
    return Type.decimal(scale, inexact);
  }

  private static Term exact(
      Call call, Type type, BiFunction<BigDecimal, BigDecimal, @Nullable BigDecimal> operation) {
    return Term.strict(
        type,
        call.operands(),
        both -> {
          BigDecimal result = operation.apply((BigDecimal) both[0], (BigDecimal) both[1]);
          return result == null ? null : checked(call, result, type);
        });
  }

  private static Term real(Call call, BiFunction<Double, Double, @Nullable Double> operation) {
    return Term.strict(
        Type.DOUBLE,
        call.operands().stream().map(term -> asDouble(call, term)).toList(),
        both -> {
          Double result = operation.apply((Double) both[0], (Double) both[1]);
          if (result != null && result.isInfinite()) {
            throw outOfRange(call, Type.DOUBLE);
          }
          return result;
        });
  }

  private static BigDecimal checked(Call call, BigDecimal value, Type type) {
    if (!fits(value, type)) {
      throw outOfRange(call, type);
    }
    return value;
  }

  private static EvaluationException outOfRange(Call call, Type type) {
    return new EvaluationException(
        "the result of %s is out of the range of %s".formatted(call.name(), type.kind()));
  }

  private static int wholeWords(int digits) {
    return (digits + WORD - 1) / WORD * WORD;
  }
}
