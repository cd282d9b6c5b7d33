package io.tideline.bench;

import io.tideline.bench.feed.Layout;
import io.tideline.bench.feed.Workload;
import io.tideline.demo.Screen;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** One table on several slots: the speed-up that enough cores would give, and its price. */
final class HotTable {
  private static final int SLOTS = 4;
  private static final int PARTITIONS = 8;

  private final Arena arena;
  private final Sizes sizes;
  private final Results results;
  private final Screen progress;
  private final List<Contender> slots = new ArrayList<>();

  /** A backlog, with each slot's CPU seconds less its compiler's. */
  private record Shared(Sample backlog, double[] cpuSeconds, boolean warm) {}

  HotTable(Arena arena, Sizes sizes, Results results, Screen progress) {
    this.arena = arena;
    this.sizes = sizes;
    this.results = results;
    this.progress = progress;
  }

  void run() throws Exception {
    try {
      arena.contender(Contender.Kind.JOB_MANAGER);
      while (slots.size() < SLOTS) {
        slots.add(arena.startSlot());
      }
      int few = sizes.mostWarmUps() / 5;
      Results.SlotCost both =
          measure("both steps", Layout.RANDOM, SLOTS, PARTITIONS, true, sizes.mostWarmUps());
      Results.SlotCost alone =
          measure("parallelism 1", Layout.RANDOM, 1, PARTITIONS, false, 2 * few);
      results.ratios.put(Ratio.HOT_TABLE, alone.busiestMicrosPerRow() / both.busiestMicrosPerRow());
      measure("both steps, parallelism 2", Layout.RANDOM, 2, PARTITIONS, true, few);
      measure("both steps", Layout.ASCENDING, SLOTS, PARTITIONS, true, few);
      for (Layout keys : List.of(Layout.RANDOM, Layout.ASCENDING)) {
        measure("by partition", keys, SLOTS, PARTITIONS, false, few);
        measure("by key range", keys, SLOTS, 1, true, few);
      }
    } finally {
      slots.forEach(Contender::close);
      arena.discard(Contender.Kind.JOB_MANAGER);
    }
  }

  private Results.SlotCost measure(
      String way, Layout keys, int parallelism, int partitions, boolean ranges, int mostWarmUps)
      throws Exception {
    Entry entry =
        Entry.of(
                way + ", " + keys.name().toLowerCase(Locale.ROOT) + " keys",
                Contender.Kind.JOB_MANAGER,
                Workload.SYSBENCH)
            .in(new Shape(keys, parallelism, partitions, ranges));
    progress.announce("one table, " + entry.name());
    try (Run run = new Run(arena, entry, 0)) {
      if (ranges) {
        run.cluster.changes.catchUp(0);
        run.await("the table to be cut", () -> run.cluster.changes.busyStreams() == parallelism);
        run.cluster.changes.fallBehind();
      }
      for (int round = 0; round < Math.max(1, mostWarmUps); round++) {
        if (backlog(run).warm) {
          break;
        }
      }
      List<Shared> samples = new ArrayList<>();
      while (samples.size() < sizes.backlogs()) {
        samples.add(backlog(run));
      }
      results.add(entry, List.of(), run.judge(ts -> {}));
      double micros = 1e6 / sizes.rows();
      Results.SlotCost cost =
          new Results.SlotCost(
              entry.name(),
              median(samples, one -> micros * DoubleStream.of(one.cpuSeconds).max().orElseThrow()),
              median(
                  samples,
                  one ->
                      micros
                          * DoubleStream.of(one.cpuSeconds)
                              .sorted()
                              .skip(SLOTS - parallelism)
                              .sum()),
              median(samples, one -> one.backlog.perSecond()));
      results.slotCosts.add(cost);
      return cost;
    }
  }

  private Shared backlog(Run run) throws Exception {
    run.await("the subscription", run.cluster.changes::isBusyTableSubscribed);
    List<Sample> before = meters();
    Sample backlog = run.backlog(sizes.rows());
    List<Sample> after = meters();
    List<Sample> spent =
        IntStream.range(0, SLOTS)
            .mapToObj(slot -> after.get(slot).minus(before.get(slot)))
            .toList();
    return new Shared(
        backlog,
        spent.stream().mapToDouble(slot -> slot.cpuSeconds() - slot.compilerSeconds()).toArray(),
        spent.stream().reduce(Sample::plus).orElseThrow().isWarm());
  }

  private List<Sample> meters() {
    return slots.stream()
        .map(slot -> new Sample(0, 0, slot.cpuSeconds(), slot.compilerSeconds()))
        .toList();
  }

  private static double median(List<Shared> samples, ToDoubleFunction<Shared> figure) {
    return Spread.of(samples.stream().mapToDouble(figure)).median();
  }
}
