package io.tideline.core.expression;

import io.tideline.core.expression.Type.Kind;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;

/** Comparisons, for the pairs of types where TiDB's conversions lose and guess nothing. */
final class Comparisons {
  /** From here on a DOUBLE cannot hold every integer. */
  private static final double EXACT_LIMIT = 0x1p53;

  /** A number that reads the same as a DOUBLE and as a DECIMAL. */
  private static final Pattern SHORT_NUMBER = Pattern.compile("-?(?=.{1,15}$)\\d+(\\.\\d+)?");

  /** Two operands, converted so that one order applies. */
  private record Pair(Term left, Term right, Comparator<Object> order) {
    Pair swapped() {
      return new Pair(right, left, (a, b) -> -order.compare(b, a));
    }
  }

  private Comparisons() {}

  static Term compare(Call call) {
    return test(call.name(), pair(call, call.get(0), call.get(1)));
  }

  static Term in(Call call) {
    call.all(type -> type.kind() != Kind.JSON);
    List<Term> operands = inOneCollation(call);
    return Logic.junction(
        operands.stream()
            .skip(1)
            .map(item -> test("=", pair(call, operands.get(0), item)))
            .toList(),
        true);
  }

  /** TiDB converts all three operands to one type, and not each pair. */
  static Term between(Call call) {
    Type subject = call.get(0).type();
    List<Term> operands =
        switch (subject.kind()) {
          case INTEGER, UNSIGNED, DECIMAL, DOUBLE -> inOneNumberType(call);
          case STRING -> inOneCollation(call);
          case DATE, DATETIME, YEAR -> call.operands();
          default -> throw call.refused("use >= and <=");
        };
    call.all(type -> type.kind() != Kind.NULL && type.kind() != Kind.JSON);
    return Logic.junction(
        List.of(
            test(">=", pair(call, operands.get(0), operands.get(1))),
            test("<=", pair(call, operands.get(0), operands.get(2)))),
        false);
  }

  private static List<Term> inOneNumberType(Call call) {
    List<Term> numbers = call.all(Type::isNumber);
    return numbers.stream().anyMatch(term -> term.is(Kind.DOUBLE))
        ? numbers.stream().map(term -> Numbers.asDouble(call, term)).toList()
        : numbers;
  }

  private static List<Term> inOneCollation(Call call) {
    if (!call.get(0).is(Kind.STRING)) {
      return call.operands();
    }
    List<Term> all = call.all(type -> type.kind() == Kind.STRING || type.kind() == Kind.NULL);
    Type type = Collation.merge(call, all.stream().filter(term -> term.is(Kind.STRING)).toList());
    return all.stream().map(term -> new Term(type, term.source(), term.evaluator())).toList();
  }

  private static Term test(String operator, Pair pair) {
    List<Term> both = List.of(pair.left, pair.right);
    if (operator.equals("<=>")) {
      return Term.of(
          Type.INTEGER,
          both,
          row -> {
            Object left = pair.left.on(row);
            Object right = pair.right.on(row);
            return Logic.of(
                (left == null || right == null)
                    ? (left == null && right == null)
                    : pair.order.compare(left, right) == 0);
          });
    }
    boolean less = operator.contains("<");
    boolean equal = operator.contains("=");
    boolean greater = operator.contains(">");
    return Term.strict(
        Type.INTEGER,
        both,
        values -> {
          int order = pair.order.compare(values[0], values[1]);
          return Logic.of(order < 0 ? less : order == 0 ? equal : greater);
        });
  }

  private static Pair pair(Call call, Term left, Term right) {
    return rank(left) >= rank(right)
        ? ledBy(call, left, right)
        : ledBy(call, right, left).swapped();
  }

  /** The operand of the higher rank decides what the other is converted to. */
  private static int rank(Term term) {
    return switch (term.type().kind()) {
      case STRING -> 0;
      case INTEGER, UNSIGNED, DECIMAL -> 1;
      case DOUBLE -> 2;
      case BIT, YEAR, DATE, DATETIME, TIME -> 3;
      case JSON -> 4;
      case NULL -> 5;
      case INTERVAL -> 6;
    };
  }

  private static Pair ledBy(Call call, Term leader, Term other) {
    return switch (leader.type().kind()) {
      // No value is ever compared with NULL, so any order serves.
      case NULL -> exact(leader, other);
      case STRING -> {
        Collation collation = Collation.of(Collation.merge(call, List.of(leader, other)));
        yield new Pair(leader, other, (a, b) -> collation.compare((String) a, (String) b));
      }
      case INTEGER, UNSIGNED, DECIMAL -> exact(leader, number(call, other, leader));
      case DOUBLE -> approximate(call, leader, number(call, other, leader));
      case BIT, YEAR -> exact(leader, integer(call, other, leader));
      case DATE, DATETIME ->
          new Pair(leader, Times.moment(call, other), Comparator.comparing(String.class::cast));
      case TIME -> exact(leader, Times.duration(call, other));
      case JSON -> new Pair(leader, other, JsonFunctions.order(call, other));
      case INTERVAL -> throw call.refused();
    };
  }

  private static Pair exact(Term left, Term right) {
    return new Pair(left, right, Comparator.comparing(BigDecimal.class::cast));
  }

  private static Pair approximate(Call call, Term real, Term other) {
    // TiDB turns such a constant into an integer for some operators and not for others.
    if (other.type().isExact()
        && real.constant() instanceof Double value
        && Math.abs(value) >= EXACT_LIMIT) {
      throw call.refused("write a number this large without an exponent");
    }
    return new Pair(
        real,
        Numbers.asDouble(call, other),
        // Adding zero makes -0.0 equal to 0.0.
        (a, b) -> Double.compare((double) a + 0.0, (double) b + 0.0));
  }

  /** A number as it is, and a constant such as '12' as the number that it spells. */
  private static Term number(Call call, Term term, Term leader) {
    if (term.type().isNumber()) {
      return term;
    }
    if (!leader.isConstant()
        && term.constant() instanceof String text
        && SHORT_NUMBER.matcher(text).matches()
        && !(leader.type().isInteger() && text.contains("."))) {
      BigDecimal value = new BigDecimal(text);
      return Term.literal(Type.decimal(value.scale()), value);
    }
    throw call.refused("compare a string with a string in quotes, and a number with a number");
  }

  private static Term integer(Call call, Term term, Term leader) {
    if (term.is(leader.type().kind())) {
      return term;
    }
    if (!term.type().isInteger()
        || !(term.constant() instanceof BigDecimal value)
        || value.signum() < 0) {
      throw call.refused("compare it with a constant integer that is not negative");
    }
    // TiDB reads 24 as 2024 for some operators and not for others.
    if (leader.is(Kind.YEAR) && value.signum() != 0 && value.precision() != 4) {
      throw call.refused("write the year with four digits");
    }
    return term;
  }
}
