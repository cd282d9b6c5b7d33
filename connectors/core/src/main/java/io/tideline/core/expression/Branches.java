package io.tideline.core.expression;

import io.tideline.core.expression.Type.Kind;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;

/** The functions that give one of their operands. */
final class Branches {
  private Branches() {}

  /** IF and CASE: pairs of a condition and its result, then the result if none holds. */
  static Term choose(Call call) {
    List<Term> conditions = new ArrayList<>();
    List<Term> given = new ArrayList<>();
    for (int i = 0; i + 1 < call.size(); i += 2) {
      conditions.add(call.get(i, Logic::isCondition));
      given.add(call.get(i + 1));
    }
    given.add(call.get(call.size() - 1));
    List<Term> results = unified(new Call(call.name(), given));
    return Term.of(
        results.get(0).type(),
        call.operands(),
        row -> {
          int chosen = 0;
          while (chosen < conditions.size() && !Logic.isTrue(conditions.get(chosen).on(row))) {
            chosen++;
          }
          return results.get(chosen).on(row);
        });
  }

  static Term coalesce(Call call) {
    List<Term> results = unified(call);
    return Term.of(
        results.get(0).type(),
        results,
        row -> {
          for (Term result : results) {
            Object value = result.on(row);
            if (value != null) {
              return value;
            }
          }
          return null;
        });
  }

  static Term nullIf(Call call) {
    Term equal = Comparisons.compare(new Call("=", call.operands()));
    return choose(new Call(call.name(), List.of(equal, Literals.keyword("NULL"), call.get(0))));
  }

  /** The operands, converted to the type that holds them all. */
  private static List<Term> unified(Call results) {
    Type type =
        common(
            new Call(
                results.name(),
                results.operands().stream().filter(term -> !term.is(Kind.NULL)).toList()));
    return results.operands().stream()
        .map(
            term ->
                term.map(
                    type,
                    value ->
                        switch (type.kind()) {
                          case DOUBLE -> Numbers.toDouble(value);
                          case DECIMAL -> ((BigDecimal) value).setScale(type.scale());
                          default -> value;
                        }))
        .toList();
  }

  private static Type common(Call results) {
    if (results.size() == 0) {
      return Type.NULL;
    }
    Type first = results.get(0).type();
    if (first.kind() == Kind.STRING) {
      return Collation.merge(results, results.all(type -> type.kind() == Kind.STRING));
    }
    List<Type> types =
        results.all(first.hasDate() ? Type::hasDate : Type::isNumber).stream()
            .map(Term::type)
            .toList();
    if (types.stream().anyMatch(Type::inexact)) {
      throw results.refused(Numbers.ROUND_IT);
    } else if (types.stream().allMatch(first::equals)) {
      return first;
    } else if (first.hasDate()) {
      return Type.of(Kind.DATETIME);
    } else if (types.stream().allMatch(Type::isWhole)) {
      return Type.WHOLE;
    }
    return types.contains(Type.DOUBLE)
        ? Type.DOUBLE
        : Type.decimal(types.stream().mapToInt(Type::scale).max().orElseThrow());
  }
}
