package io.tideline.core.expression;

import io.tideline.core.expression.Type.Kind;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A function or operator with its operands, whose types it has yet to accept. */
record Call(String name, List<Term> operands) {
  Term get(int index) {
    return operands.get(index);
  }

  /** An operand that must be of some types. */
  Term get(int index, Predicate<Type> accepted) {
    if (!accepted.test(get(index).type())) {
      throw refused();
    }
    return get(index);
  }

  List<Term> all(Predicate<Type> accepted) {
    return IntStream.range(0, size()).mapToObj(index -> get(index, accepted)).toList();
  }

  int size() {
    return operands.size();
  }

  /** The text of an operand that must be a constant string. */
  String constantText(int index, String what) {
    if (get(index).is(Kind.STRING) && get(index).constant() instanceof String bytes) {
      return Utf8.decode(bytes);
    }
    throw refused("give " + what + " as a string in quotes");
  }

  IllegalArgumentException refused() {
    return new IllegalArgumentException(refusal());
  }

  IllegalArgumentException refused(String advice) {
    return new IllegalArgumentException(refusal() + "; " + advice);
  }

  private String refusal() {
    return "%s is not supported for (%s)"
        .formatted(
            name,
            operands.stream()
                .map(operand -> operand.type().kind().name())
                .distinct()
                .collect(Collectors.joining(", ")));
  }
}
