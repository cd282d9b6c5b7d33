package io.tideline.source.split;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** What a name waits for from the enumerator. Each replaces the name's last. */
public sealed interface Need extends Serializable {
  String name();

  /**
   * The name stands still, for a slice to be read.
   *
   * @param owed null for all the table's rows
   */
  record Rows(SnapshotId id, @Nullable Owed owed) implements Need {
    @Override
    public String name() {
      return id.name();
    }
  }

  /** The name owes rows, and goes on until it is given the ts of its next slice. */
  record Turn(String name) implements Need {}

  /** The name owes no rows any more. */
  record Nothing(String name) implements Need {}
}
