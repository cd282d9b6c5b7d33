package io.tideline.harness.validate;

import io.tideline.harness.validate.Faults.Fault;
import io.tideline.harness.validate.Message.Kind;
import io.tideline.ledger.CommittedChange;
import io.tideline.ledger.CommittedDdl;
import io.tideline.ledger.Ledger;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Holds a topic against the ledger, in time linear in their sizes. */
public final class Validators {
  private Validators() {}

  /**
   * Runs every checker. The scope does not apply to watermarks: one may equal the start ts, and one
   * beyond the end ts still forbids a late row.
   *
   * @param messages those of each partition in offset order
   */
  public static Verdict check(Ledger ledger, Scope scope, List<Message> messages) {
    List<CommittedChange> changes =
        ledger.changes().stream()
            .filter(c -> scope.covers(c.database(), c.table(), c.commitTs()))
            .toList();
    Faults faults = new Faults();
    return check(
        changes,
        OwedDdl.of(ledger, scope, messages),
        scope,
        messages,
        faults,
        rowsAndDdl ->
            OrderCheckers.onePartition(rowsAndDdl, scope.spread() != Scope.Spread.NONE, faults));
  }

  /**
   * @param placement the destination's own rule for where a message belongs
   */
  static Verdict check(
      List<CommittedChange> changes,
      List<CommittedDdl> ddls,
      Scope scope,
      List<Message> messages,
      Faults faults,
      Consumer<List<Message>> placement) {
    List<Message> judged =
        messages.stream()
            .filter(m -> m.kind() == Kind.WATERMARK || m.commitTs() <= scope.endTs())
            .toList();

    List<Message> rowsAndDdl = rowsAndDdlInScope(judged, scope, ddls, faults);
    Comparison comparison = new Comparison(changes, ddls, rowsAndDdl);
    ContentCheckers.nothingMissing(comparison, faults);
    ContentCheckers.nothingAltered(comparison, faults);
    ContentCheckers.nothingTwice(comparison, faults);
    ContentCheckers.nothingInvented(comparison, faults);
    boolean perKey = scope.spread() == Scope.Spread.RANGES;
    OrderCheckers.commitOrder(rowsAndDdl, perKey, faults);
    OrderCheckers.transactionOrder(comparison, perKey, faults);
    placement.accept(rowsAndDdl);
    OrderCheckers.watermarksHold(judged, faults);
    return faults.verdict(
        changes.size(), judged.stream().filter(m -> m.kind() == Kind.ROW).count());
  }

  private static List<Message> rowsAndDdlInScope(
      List<Message> messages, Scope scope, List<CommittedDdl> ddls, Faults faults) {
    // A DDL may spell its table in another case than the predicate knows.
    Set<Event> owedDdl = ddls.stream().map(Event::of).collect(Collectors.toSet());
    List<Message> inScope = new ArrayList<>();
    for (Message m : messages) {
      if (m.kind() == Kind.WATERMARK) {
        continue;
      }
      if (scope.covers(m.database(), m.table(), m.commitTs()) || owedDdl.contains(Event.of(m))) {
        inScope.add(m);
      } else {
        faults.add(Fault.OUT_OF_SCOPE, m::describe);
      }
    }
    return inScope;
  }
}
