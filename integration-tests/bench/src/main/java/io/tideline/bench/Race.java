package io.tideline.bench;

import static io.tideline.bench.Contender.Kind.LIMIT;
import static io.tideline.bench.Contender.Kind.PEER;
import static io.tideline.bench.Contender.Kind.TIDELINE;
import static io.tideline.bench.feed.Workload.SYSBENCH;
import static io.tideline.bench.feed.Workload.WIDE;

import io.tideline.demo.Screen;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The ratios of one contender's speed to another's, measured in turns. */
record Race(Arena arena, Sizes sizes, Results results, Screen progress) {
  private static final int MOST_SNAPSHOT_WARM_UPS = 10;
  private static final int MOST_PEER_ATTEMPTS = 3;

  /** Even in a quick run: its backlogs are short, and cold it is several times slower. */
  private static final int MOST_LIMIT_WARM_UPS = 60;

  private static final Entry OURS = Entry.tideline("sysbench, Tideline");
  private static final Entry OURS_WIDE = Entry.of("60 columns, Tideline", TIDELINE, WIDE);
  private static final Entry OURS_SNAPSHOT = Entry.tideline("snapshot, Tideline");
  private static final Entry THEIRS = Entry.of("sysbench, peer", PEER, SYSBENCH);
  private static final Entry THEIRS_WIDE = Entry.of("60 columns, peer", PEER, WIDE);
  private static final Entry THEIRS_SNAPSHOT = Entry.of("snapshot, peer", PEER, SYSBENCH);
  private static final Entry BARE = Entry.of("sysbench, limit", LIMIT, SYSBENCH);
  private static final Entry OURS_LIVE = Entry.tideline("live, Tideline").in(Shape.LIVE);
  private static final Entry BARE_LIVE = Entry.of("live, limit", LIMIT, SYSBENCH).in(Shape.LIVE);
  private static final Entry AT_LEAST_ONCE =
      Entry.tideline("sysbench, at least once").atLeastOnce();
  private static final Entry IN_MEMORY =
      Entry.tideline("sysbench, in memory").eventStoreMemory("1gb");
  private static final Entry ON_DISK = Entry.tideline("sysbench, on disk").eventStoreMemory("8mb");

  /**
   * The entries of a heat run at once and alternate backlog by backlog, so that the machine's drift
   * meets them alike. The peer shares none: it spins while it has nothing to do. Ours comes before
   * the limit, which needs the size of its messages.
   */
  private static final List<List<Entry>> HEATS =
      List.of(
          List.of(OURS, AT_LEAST_ONCE),
          List.of(BARE),
          List.of(OURS_LIVE),
          List.of(BARE_LIVE),
          List.of(THEIRS),
          List.of(IN_MEMORY, ON_DISK),
          List.of(OURS_WIDE),
          List.of(THEIRS_WIDE),
          List.of(OURS_SNAPSHOT),
          List.of(THEIRS_SNAPSHOT));

  /** Pairs of a numerator and its denominator. A ratio is the lowest of its pairs. */
  private static final Map<Ratio, List<Entry>> PAIRS =
      Map.of(
          Ratio.VS_PEER,
          List.of(OURS, THEIRS, OURS_WIDE, THEIRS_WIDE, OURS_SNAPSHOT, THEIRS_SNAPSHOT),
          Ratio.VS_LIMIT,
          List.of(OURS, BARE),
          Ratio.LIVE_VS_LIMIT,
          List.of(OURS_LIVE, BARE_LIVE),
          Ratio.EXACTLY_ONCE,
          List.of(OURS, AT_LEAST_ONCE),
          Ratio.SPILLED,
          List.of(ON_DISK, IN_MEMORY));

  void run(Set<Ratio> wanted) throws Exception {
    List<Entry> entries =
        wanted.stream().flatMap(ratio -> PAIRS.getOrDefault(ratio, List.of()).stream()).toList();
    for (int pass = 1; pass <= sizes.passes(); pass++) {
      for (List<Entry> whole : HEATS) {
        List<Entry> heat = whole.stream().filter(entries::contains).toList();
        if (heat.isEmpty()) {
          continue;
        }
        progress.announce(
            "%s, turn %d of %d"
                .formatted(
                    heat.stream().map(Entry::name).collect(Collectors.joining("; ")),
                    pass,
                    sizes.passes()));
        turn(heat);
      }
    }
    PAIRS.forEach(
        (ratio, pairs) -> {
          if (wanted.contains(ratio)) {
            results.ratios.put(ratio, lowest(ratio, pairs));
          }
        });
  }

  /** The peer's job sometimes fails by itself. Any other failure ends the benchmark. */
  private void turn(List<Entry> heat) throws Exception {
    Entry first = heat.get(0);
    for (int attempt = 1; ; attempt++) {
      try {
        if (first.equals(OURS_SNAPSHOT) || first.equals(THEIRS_SNAPSHOT)) {
          snapshots(first);
        } else {
          backlogs(heat);
        }
        return;
      } catch (Contender.EndedException e) {
        if (first.kind() != PEER || attempt == MOST_PEER_ATTEMPTS) {
          throw e;
        }
        progress.say(e.getMessage() + ". The peer takes its turn again.");
        results.addCrash(first);
        arena.discard(PEER);
      }
    }
  }

  private void backlogs(List<Entry> heat) throws Exception {
    Entry entry = heat.get(0);
    int rows =
        entry.workload() == WIDE
            ? sizes.wideRows()
            : sizes.rows() / (entry.shape().equals(Shape.LIVE) ? 2 : 1);
    try (Run run = new Run(arena, entry, 0)) {
      if (heat.size() == 1) {
        int warmUps = entry.kind() == LIMIT ? MOST_LIMIT_WARM_UPS : sizes.mostWarmUps();
        judge(entry, run.backlogs(sizes.backlogs(), rows, warmUps), run);
        return;
      }
      try (Run other = new Run(arena, heat.get(1), 0)) {
        // They share their compiled code, and so most of the warm-up.
        other.backlog(rows);
        run.backlogs(0, rows, sizes.mostWarmUps());
        List<Sample> samples = new ArrayList<>();
        List<Sample> others = new ArrayList<>();
        while (samples.size() < sizes.backlogs()) {
          others.add(other.backlog(rows));
          samples.add(run.backlog(rows));
        }
        judge(heat.get(1), others, other);
        judge(entry, samples, run);
      }
    }
  }

  /** A job takes one snapshot, so each warm-up is a job of its own. */
  private void snapshots(Entry entry) throws Exception {
    for (int warmUps = 0; ; warmUps++) {
      try (Run run = new Run(arena, entry, 2 * sizes.rows())) {
        Sample sample = run.snapshot();
        boolean counts =
            sample.isWarm() || warmUps >= Math.min(MOST_SNAPSHOT_WARM_UPS, sizes.mostWarmUps());
        judge(entry, counts ? List.of(sample) : List.of(), run);
        if (counts) {
          return;
        }
      }
    }
  }

  private void judge(Entry entry, List<Sample> samples, Run run) throws Exception {
    results.add(entry, samples, run.judge(ts -> {}));
    results.of(entry).logBytesPerRow = run.logBytesPerRow();
  }

  private double lowest(Ratio ratio, List<Entry> pairs) {
    return IntStream.range(0, pairs.size() / 2)
        .mapToDouble(i -> speed(ratio, pairs.get(2 * i)) / speed(ratio, pairs.get(2 * i + 1)))
        .min()
        .orElseThrow();
  }

  private double speed(Ratio ratio, Entry entry) {
    Results.Series series = results.of(entry);
    boolean byCpu =
        ratio == Ratio.VS_PEER || ratio == Ratio.VS_LIMIT || ratio == Ratio.LIVE_VS_LIMIT;
    return (byCpu ? series.perCpuSecond() : series.perSecond()).median();
  }
}
