package io.tideline.bench;

import io.tideline.bench.feed.Commits;
import io.tideline.bench.feed.Rows;
import io.tideline.bench.feed.Workload;
import io.tideline.demo.Screen;
import io.tideline.harness.mysql.MysqlServer;
import io.tideline.simulator.core.Oracle;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The MySQL destination's speed beside plain JDBC, in turns on one server, and its lag. */
record MysqlRace(Arena arena, MysqlServer server, Sizes sizes, Results results, Screen progress) {
  private static final int MOST_WARM_UPS = 4;
  private static final int MOST_SAMPLES = 3;
  private static final int ROWS_PER_SECOND = 2000;
  private static final int WARM_UP_SECONDS = 3;
  private static final int SPARE_SECONDS = 60;
  private static final int TIMED_STRIDE = 5;

  /** The resolved ts interval, and what the destination may add. */
  private static final double AIM_MILLIS = 1000 + 250;

  private static final Entry STREAM =
      entry("MySQL stream, Tideline", Contender.Kind.TIDELINE_MYSQL);
  private static final Entry BARE_STREAM = entry("MySQL stream, limit", Contender.Kind.LIMIT);
  private static final Entry LOAD = entry("MySQL load, Tideline", Contender.Kind.TIDELINE_MYSQL);
  private static final Entry BARE_LOAD = entry("MySQL load, limit", Contender.Kind.LIMIT);
  private static final Entry LIVE = entry("MySQL", Contender.Kind.TIDELINE_MYSQL);

  void run(Set<Ratio> wanted) throws Exception {
    if (wanted.contains(Ratio.MYSQL_VS_LIMIT)) {
      try (JdbcLimit limit = new JdbcLimit(server)) {
        stream(limit);
        load(limit);
      }
      results.ratios.put(
          Ratio.MYSQL_VS_LIMIT,
          Math.min(speed(STREAM) / speed(BARE_STREAM), speed(LOAD) / speed(BARE_LOAD)));
    }
    if (wanted.contains(Ratio.MYSQL_LAG)) {
      results.ratios.put(Ratio.MYSQL_LAG, lag().p99Millis() / AIM_MILLIS);
    }
  }

  private void stream(JdbcLimit limit) throws Exception {
    progress.announce("MySQL stream");
    try (MysqlRun run = new MysqlRun(arena, server, 0);
        MysqlTable bare = bareTable()) {
      for (int round = 0; round < Math.min(MOST_WARM_UPS, sizes.mostWarmUps()); round++) {
        if (run.backlog(sizes.mysqlRows()).isWarm()) {
          break;
        }
      }
      List<Sample> samples = new ArrayList<>();
      while (samples.size() < Math.min(MOST_SAMPLES, sizes.backlogs())) {
        int from = run.cluster.changes.commits.numbers();
        samples.add(run.backlog(sizes.mysqlRows()));
        int to = run.cluster.changes.commits.numbers();
        bare.seed(from, to);
        results.add(
            BARE_STREAM,
            List.of(limit.send(bare, run.changesFrom(from), bare::isUpdate)),
            bare.faults(from, to));
      }
      results.add(STREAM, samples, run.faults());
    }
  }

  /** A job loads once, so each turn is a job of its own. The first few warm the JVM up. */
  private void load(JdbcLimit limit) throws Exception {
    progress.announce("MySQL load");
    int numbers = sizes.mysqlRows() / Rows.REGIONS;
    long[] ids = LongStream.of(MysqlTable.ids(IntStream.range(0, numbers))).sorted().toArray();
    for (int round = 0; round < Math.min(MOST_WARM_UPS, sizes.mostWarmUps()); round++) {
      try (MysqlRun run = new MysqlRun(arena, server, ids.length)) {
        boolean warm = run.load(ids).isWarm();
        results.add(LOAD, List.of(), run.faults());
        if (warm) {
          break;
        }
      }
    }
    for (int turn = 0; turn < Math.min(MOST_SAMPLES, sizes.backlogs()); turn++) {
      try (MysqlRun run = new MysqlRun(arena, server, ids.length)) {
        results.add(LOAD, List.of(run.load(ids)), run.faults());
      }
      try (MysqlTable bare = bareTable()) {
        results.add(
            BARE_LOAD, List.of(limit.send(bare, ids, id -> false)), bare.faults(0, numbers));
      }
    }
  }

  /** From a commit until a SELECT finds its row. Every fifth row of one region is timed. */
  private Results.Lag lag() throws Exception {
    progress.announce("MySQL lag");
    try (MysqlRun run = new MysqlRun(arena, server, 0)) {
      Commits commits = run.cluster.changes.commits;
      run.backlog(Rows.REGIONS);
      int first = commits.numbers();
      int seconds = WARM_UP_SECONDS + sizes.lagSeconds();
      run.table.seed(first, first + (seconds + SPARE_SECONDS) * ROWS_PER_SECOND / Rows.REGIONS);
      int timedFrom = first + WARM_UP_SECONDS * ROWS_PER_SECOND / Rows.REGIONS;
      int timedTo = first + seconds * ROWS_PER_SECOND / Rows.REGIONS;
      NavigableSet<Long> awaited = new TreeSet<>();
      IntStream.range(timedFrom, timedTo)
          .filter(number -> number % TIMED_STRIDE == 0)
          .forEach(number -> awaited.add(Rows.id(0, number)));
      LongStream.Builder lags = LongStream.builder();

      run.cluster.changes.catchUp(ROWS_PER_SECOND);
      run.await(
          "the live rows",
          Duration.ofSeconds(seconds + SPARE_SECONDS),
          () -> {
            Set<Long> arrived = run.table.arrived(awaited.headSet(Rows.id(0, commits.numbers())));
            long now = System.currentTimeMillis();
            arrived.forEach(
                id -> lags.add(now - Oracle.millis(commits.commitTs(MysqlTable.numberOf(id)))));
            awaited.removeAll(arrived);
            return awaited.isEmpty();
          });
      run.cluster.changes.stopWriting();
      run.awaitRows(run.changesFrom(first), first, commits.numbers());

      Results.Lag lag = Results.Lag.of(LIVE.name(), lags.build());
      results.add(LIVE, List.of(), run.faults());
      results.lags.add(lag);
      return lag;
    }
  }

  private MysqlTable bareTable() throws SQLException {
    return new MysqlTable(server, "bare", arena.rows(Workload.SYSBENCH));
  }

  private double speed(Entry entry) {
    return results.of(entry).perSecond().median();
  }

  private static Entry entry(String name, Contender.Kind kind) {
    return Entry.of(name, kind, Workload.SYSBENCH);
  }
}
