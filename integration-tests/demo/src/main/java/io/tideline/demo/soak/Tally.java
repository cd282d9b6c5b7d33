package io.tideline.demo.soak;

import static java.util.stream.Collectors.joining;

import io.tideline.harness.validate.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The sum of all seeds. Thread-safe. */
final class Tally {
  private final Map<String, Long> faults = new TreeMap<>();
  private final Map<String, Long> seen = new TreeMap<>();
  private final List<Long> failed = new ArrayList<>();
  private final String destination;
  private Verdict sum = Trial.UNJUDGED;
  private int seeds;

  Tally(String destination) {
    this.destination = destination;
  }

  synchronized void add(Outcome outcome) {
    seeds++;
    if (!outcome.ok()) {
      failed.add(outcome.seed());
    }
    outcome
        .faults()
        .forEach((fault, count) -> faults.merge(fault.label(destination), (long) count, Long::sum));
    outcome.seen().forEach((what, count) -> seen.merge(what, count, Long::sum));
    Verdict more = outcome.verdict();
    sum =
        new Verdict(
            sum.committed() + more.committed(),
            sum.delivered() + more.delivered(),
            sum.missing() + more.missing(),
            sum.duplicated() + more.duplicated(),
            sum.outOfOrder() + more.outOfOrder(),
            List.of());
  }

  synchronized boolean ok() {
    return seeds > 0 && failed.isEmpty();
  }

  /** The last is the demo's verdict line, which must not look clean if a seed has failed. */
  synchronized List<String> lines() {
    return List.of(
        "Faults: " + pairs(faults),
        "Seen: " + pairs(seen),
        "%s of %s seeds passed.".formatted(seeds - failed.size(), seeds),
        sum.summary()
            + (failed.isEmpty()
                ? ""
                : failed.stream()
                    .sorted()
                    .map(String::valueOf)
                    .collect(joining(",", " failed-seeds=", ""))));
  }

  private static String pairs(Map<String, Long> counts) {
    return counts.entrySet().stream().map(Object::toString).collect(joining(" "));
  }
}
