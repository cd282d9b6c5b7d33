package io.tideline.bench;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.LongStream;

/** All that one invocation has measured. */
final class Results {
  static final class Series {
    final Contender.Kind kind;
    final List<Sample> samples = new ArrayList<>();
    OutputCheck.Faults faults = OutputCheck.Faults.NONE;

    /** Turns that its job did not survive, and that were taken again. */
    int crashes;

    /** Of the broker's log; zero if it was not measured. */
    double logBytesPerRow;

    Series(Contender.Kind kind) {
      this.kind = kind;
    }

    Spread perSecond() {
      return Spread.of(samples.stream().mapToDouble(Sample::perSecond));
    }

    Spread perCpuSecond() {
      return Spread.of(samples.stream().mapToDouble(Sample::perCpuSecond));
    }

    Sample total() {
      return samples.stream().reduce(Sample::plus).orElseThrow();
    }
  }

  record TableCost(
      int tables,
      double firstRowSeconds,
      double allSubscribedSeconds,
      double idleCores,
      long checkpointBytes,
      long checkpointMillis) {}

  /** One table on several slots. The times are CPU time. */
  record SlotCost(
      String name, double busiestMicrosPerRow, double allMicrosPerRow, double rowsPerSecond) {}

  record Lag(String name, long medianMillis, long p99Millis) {
    static Lag of(String name, LongStream millis) {
      long[] sorted = millis.sorted().toArray();
      if (sorted.length == 0) {
        throw new IllegalStateException("No row arrived with " + name + ".");
      }
      return new Lag(name, sorted[sorted.length / 2], sorted[(int) (sorted.length * 0.99)]);
    }
  }

  final Map<Ratio, Double> ratios = new EnumMap<>(Ratio.class);
  final Map<String, Series> series = new LinkedHashMap<>();
  final List<TableCost> tableCosts = new ArrayList<>();
  final List<SlotCost> slotCosts = new ArrayList<>();

  /** By the number of tables, from a restore to the first row. */
  final Map<Integer, Double> restoreSeconds = new LinkedHashMap<>();

  final List<Lag> lags = new ArrayList<>();

  /** By the rows of the largest backlog so far. */
  final Map<Integer, Long> peakResidentBytes = new LinkedHashMap<>();

  /** By the rows of the backlog that waits. */
  final Map<Integer, Long> usedBytes = new LinkedHashMap<>();

  void add(Entry entry, List<Sample> samples, OutputCheck.Faults faults) {
    Series own = open(entry);
    own.samples.addAll(samples);
    own.faults = own.faults.plus(faults);
  }

  void addCrash(Entry entry) {
    open(entry).crashes++;
  }

  Series of(Entry entry) {
    return Objects.requireNonNull(series.get(entry.name()));
  }

  /** The peer's faults are only reported. */
  boolean isOutputRight() {
    return series.values().stream()
        .allMatch(
            one -> one.kind == Contender.Kind.PEER || one.faults.equals(OutputCheck.Faults.NONE));
  }

  private Series open(Entry entry) {
    return series.computeIfAbsent(entry.name(), name -> new Series(entry.kind()));
  }
}
