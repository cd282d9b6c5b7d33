package io.tideline.harness.validate;

import io.tideline.harness.validate.Faults.Fault;
import io.tideline.ledger.CommittedChange;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The values that one row had in TiDB, and how far a replica has followed them. The replica may
 * skip values, but must never show another one or return to an earlier one.
 */
final class RowTimeline {
  /**
   * A value is a row, or null for none; in a table without a key, a number of equal rows. One
   * step's {@code after} is the next one's {@code before}, unless a DDL lies between them.
   */
  record Step(CommittedChange change, @Nullable Object before, @Nullable Object after) {}

  private final String row;
  private final List<Step> steps = new ArrayList<>();

  /** The first step that the replica has not taken. */
  private int next;

  RowTimeline(String row) {
    this.row = row;
  }

  void add(Step step) {
    steps.add(step);
  }

  /** Judges the net effect of one of the replica's transactions. */
  void follow(@Nullable Object before, @Nullable Object after, Faults faults) {
    BitSet starts = reachedUnseen();
    int start =
        starts.stream()
            .filter(i -> i < steps.size() && Objects.equals(steps.get(i).before, before))
            .findFirst()
            .orElse(-1);
    int ahead = find(after, Math.max(start, next), steps.size());
    String write = "%s went from %s to %s".formatted(row, before, after);
    if (ahead >= 0) {
      if (start < 0) {
        Step owed = steps.get(next);
        faults.add(Fault.ALTERED, () -> write + ", but TiDB's next change was " + describe(owed));
      }
      next = ahead + 1;
      return;
    }
    int behind = find(after, 0, next);
    if (next > 0 && Objects.equals(steps.get(next - 1).after, after)) {
      Step last = steps.get(next - 1);
      // A load may be repeated.
      if (last.change.startTs() != 0) {
        faults.add(Fault.DUPLICATED, () -> write + ", which repeats " + describe(last));
      }
    } else if (behind >= 0 || (next > 0 && Objects.equals(steps.get(0).before, after))) {
      Step last = steps.get(next - 1);
      faults.add(Fault.OUT_OF_ORDER, () -> write + ", after it had " + describe(last));
      next = behind + 1;
    } else {
      faults.add(
          after instanceof Integer && !steps.isEmpty() ? Fault.DUPLICATED : Fault.INVENTED,
          () -> write + ", which TiDB never held");
    }
  }

  /** The steps that the replica still lacks. */
  List<Step> owed() {
    return steps.subList(reachedUnseen().length() - 1, steps.size());
  }

  String describe(Step step) {
    return "%s from %s to %s at %d".formatted(row, step.before, step.after, step.change.commitTs());
  }

  /** Where the replica may be: steps that cancel out leave no trace if it folds them into one. */
  private BitSet reachedUnseen() {
    BitSet reached = new BitSet();
    reached.set(next);
    Set<@Nullable Object> left = new HashSet<>();
    for (int i = next; i < steps.size(); i++) {
      if (reached.get(i)) {
        left.add(steps.get(i).before);
      }
      if (left.contains(steps.get(i).after)) {
        reached.set(i + 1);
      }
    }
    return reached;
  }

  private int find(@Nullable Object value, int from, int to) {
    for (int i = from; i < to; i++) {
      if (Objects.equals(steps.get(i).after, value)) {
        return i;
      }
    }
    return -1;
  }
}
