package io.tideline.harness.validate;

import io.tideline.ledger.CommittedChange;
import io.tideline.ledger.CommittedDdl;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;

/** Matches messages with the ledger as multisets: a keyless table can repeat a change. */
final class Comparison {
  /**
   * A message that the ledger accounts for.
   *
   * @param startTs of each transaction that made this change; empty for a DDL
   * @param lastCopy whether all copies have now arrived
   */
  record Match(Message message, Event event, Set<Long> startTs, boolean lastCopy) {}

  /** A message that stands where a lost event should be, with other content. */
  record Alteration(Message message, Event expected) {}

  private static final class Copies {
    final Set<Long> startTs = new HashSet<>(2);
    int outstanding;
  }

  final List<Match> matched = new ArrayList<>();
  final List<Message> repeated = new ArrayList<>();
  final List<Alteration> altered = new ArrayList<>();
  final List<Message> invented = new ArrayList<>();
  final List<Event> lost = new ArrayList<>();

  private final Map<Event, Copies> expected = new LinkedHashMap<>();

  Comparison(List<CommittedChange> changes, List<CommittedDdl> ddls, List<Message> rowsAndDdl) {
    changes.forEach(change -> expect(Event.of(change)).startTs.add(change.startTs()));
    ddls.stream().map(Event::of).distinct().forEach(this::expect);

    List<Message> unknown = new ArrayList<>();
    for (Message message : rowsAndDdl) {
      Event event = Event.of(message);
      Copies copies = expected.get(event);
      if (copies == null) {
        unknown.add(message);
      } else if (copies.outstanding == 0) {
        repeated.add(message);
      } else {
        copies.outstanding--;
        matched.add(new Match(message, event, copies.startTs, copies.outstanding == 0));
      }
    }
    pairWithOutstanding(unknown);
  }

  private Copies expect(Event event) {
    Copies copies = expected.computeIfAbsent(event, unused -> new Copies());
    copies.outstanding++;
    return copies;
  }

  private void pairWithOutstanding(List<Message> unknown) {
    Map<Event.Heading, Queue<Event>> outstanding = new HashMap<>();
    expected.forEach(
        (event, copies) -> {
          for (int i = 0; i < copies.outstanding; i++) {
            outstanding.computeIfAbsent(event.heading(), unused -> new ArrayDeque<>(1)).add(event);
          }
        });
    for (Message message : unknown) {
      Queue<Event> candidates = outstanding.get(Event.of(message).heading());
      if (candidates == null || candidates.isEmpty()) {
        invented.add(message);
      } else {
        altered.add(new Alteration(message, candidates.remove()));
      }
    }
    outstanding.values().forEach(lost::addAll);
  }
}
