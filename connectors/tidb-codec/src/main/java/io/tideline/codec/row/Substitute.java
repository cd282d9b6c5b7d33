package io.tideline.codec.row;

import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** What a decoder gives in place of a column's values. */
public sealed interface Substitute {
  /**
   * @param text spelled as a column's default is; null for NULL
   */
  record Constant(@Nullable String text) implements Substitute {}

  /** For a string column. NULL stays NULL. The function is called from any thread. */
  record Mapped(UnaryOperator<byte[]> function) implements Substitute {}
}
