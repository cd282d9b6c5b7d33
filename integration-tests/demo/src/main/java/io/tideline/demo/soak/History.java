package io.tideline.demo.soak;

import java.time.LocalTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;

/** What happened to one seed, with the time as the logs show it and as PD does. Thread-safe. */
final class History {
  private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("HH:mm:ss.SSS");

  private final LongSupplier ts;
  private final String destination;
  private final List<String> lines = new ArrayList<>();
  private final Map<Fault, Integer> counts = new EnumMap<>(Fault.class);

  History(LongSupplier ts, String destination) {
    this.destination = destination;
    this.ts = ts;
  }

  synchronized void add(Fault fault, String detail) {
    counts.merge(fault, 1, Integer::sum);
    note(fault.label(destination) + " " + detail);
  }

  void announce(Fault fault) {
    note("next: " + fault.label(destination));
  }

  /** Something that is no fault. */
  synchronized void note(String what) {
    lines.add(
        TIME.format(LocalTime.now(ZoneId.systemDefault()))
            + " ts "
            + ts.getAsLong()
            + " "
            + what.strip());
  }

  synchronized int count(Fault fault) {
    return counts.getOrDefault(fault, 0);
  }

  synchronized Map<Fault, Integer> counts() {
    return Map.copyOf(counts);
  }

  synchronized List<String> lines() {
    return List.copyOf(lines);
  }
}
