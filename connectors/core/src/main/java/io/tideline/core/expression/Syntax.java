package io.tideline.core.expression;

import java.util.List;

/** A parsed expression. Operators are calls, named by their symbols or keywords in upper case. */
sealed interface Syntax {
  record Column(String name) implements Syntax {}

  record Literal(Term term) implements Syntax {}

  record Operation(String name, List<Syntax> operands) implements Syntax {
    public Operation {
      Functions.require(name, operands.size());
    }

    Operation(String name, Syntax... operands) {
      this(name, List.of(operands));
    }
  }
}
