package io.tideline.formats.simple;

import io.tideline.codec.schema.Names;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one DDL message says: a statement about at most one table. */
record Statement(String type, String sql, @Nullable Schema after, @Nullable Schema before) {
  /**
   * Splits a rename of several tables into single ones, in an order in which each new name is free.
   * A cycle goes through a spare name.
   */
  static List<Statement> inSteps(List<Move> moves) {
    List<Move> waiting = new ArrayList<>(moves);
    List<Statement> steps = new ArrayList<>();
    while (!waiting.isEmpty()) {
      Move free = waiting.stream().filter(move -> move.isFree(waiting)).findFirst().orElse(null);
      if (free != null) {
        waiting.remove(free);
        steps.add(free.statement());
      } else {
        Move first = waiting.get(0);
        Schema spare = first.from.named(first.from.database(), "_tideline_swap_" + first.from.id());
        waiting.set(0, new Move(spare, first.to));
        steps.add(new Move(first.from, spare).statement());
      }
    }
    return steps;
  }

  /** A table under its old name and its new one. */
  record Move(Schema from, Schema to) {
    private boolean isFree(List<Move> waiting) {
      return waiting.stream()
          .noneMatch(other -> other.from.id() != from.id() && other.from.key().equals(to.key()));
    }

    private Statement statement() {
      String sql =
          "RENAME TABLE %s TO %s"
              .formatted(
                  Names.quoted(from.database(), from.table()),
                  Names.quoted(to.database(), to.table()));
      return new Statement("RENAME", sql, to, from);
    }
  }
}
