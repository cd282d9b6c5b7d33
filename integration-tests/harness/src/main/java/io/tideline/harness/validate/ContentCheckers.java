package io.tideline.harness.validate;

import io.tideline.harness.validate.Faults.Fault;
import java.util.Comparator;

/** The guarantees about what arrives. */
final class ContentCheckers {
  private ContentCheckers() {}

  static void nothingMissing(Comparison comparison, Faults faults) {
    comparison.lost.stream()
        .sorted(Comparator.comparingLong(event -> event.heading().commitTs()))
        .forEach(event -> faults.add(Fault.MISSING, event::describe));
  }

  static void nothingAltered(Comparison comparison, Faults faults) {
    for (Comparison.Alteration a : comparison.altered) {
      faults.add(
          Fault.ALTERED, () -> inFull(a.message()) + ", but committed " + a.expected().content());
    }
  }

  static void nothingTwice(Comparison comparison, Faults faults) {
    comparison.repeated.forEach(message -> faults.add(Fault.DUPLICATED, () -> inFull(message)));
  }

  static void nothingInvented(Comparison comparison, Faults faults) {
    comparison.invented.forEach(message -> faults.add(Fault.INVENTED, () -> inFull(message)));
  }

  private static String inFull(Message message) {
    return message.describe() + " " + Event.of(message).content();
  }
}
