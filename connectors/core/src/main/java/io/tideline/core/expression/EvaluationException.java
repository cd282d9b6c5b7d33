package io.tideline.core.expression;

/** An expression has no value for one row. The message shows no value, and has no full stop. */
public final class EvaluationException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  EvaluationException(String message) {
    super(message);
  }
}
