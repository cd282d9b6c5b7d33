package io.tideline.demo.soak;

import io.tideline.harness.destination.FeedTarget;
import io.tideline.harness.iceberg.IcebergTarget;
import io.tideline.harness.iceberg.Syncpoint;
import io.tideline.harness.kafka.TopicTarget;
import io.tideline.harness.validate.Message;
import io.tideline.harness.validate.Scope;
import io.tideline.harness.validate.Verdict;
import io.tideline.ledger.CommittedDdl;
import io.tideline.simulator.SimulatedCluster;
import io.tideline.simulator.core.Sent;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import org.slf4j.LoggerFactory;

/** One seed: a cluster, a bank and a feed of its own, taken through a plan of faults and judged. */
final class Trial {
  static final Verdict UNJUDGED = new Verdict(0, 0, 0, 0, 0, List.of());

  private final Rig rig;
  private final long seed;
  private final boolean spread;
  private final SimulatedCluster tikv;
  private final History history;
  private final List<String> problems = new CopyOnWriteArrayList<>();
  private final Map<String, Long> seen = new HashMap<>();
  private Verdict verdict = UNJUDGED;

  private Trial(Rig rig, long seed, boolean spread, SimulatedCluster tikv) {
    this.spread = spread;
    this.rig = rig;
    this.seed = seed;
    this.tikv = tikv;
    history = new History(tikv::now, rig.destination.name());
  }

  /**
   * @param sliced whether it is the {@link Register}, in place of the bank
   */
  static Outcome run(Rig rig, long seed, List<Fault> plan, boolean sliced, boolean spread)
      throws IOException {
    long began = System.nanoTime();
    Trial trial =
        new Trial(
            rig,
            seed,
            spread,
            SimulatedCluster.builder()
                .seed(seed)
                .resolvedTsInterval(Duration.ofMillis(150))
                .start());
    // Closing the cluster throws if the feed has broken a rule of TiKV's or PD's.
    try (SimulatedCluster closed = trial.tikv) {
      if (sliced) {
        trial.playSliced(plan);
      } else {
        trial.play(plan);
      }
    } catch (Exception | AssertionError e) {
      LoggerFactory.getLogger(Trial.class).error("Seed {} failed.", seed, e);
      trial.problems.add(beginningOf(e));
      List.of(e.getSuppressed()).forEach(also -> trial.problems.add(beginningOf(also)));
    }
    Outcome outcome =
        new Outcome(
            seed,
            trial.verdict,
            List.copyOf(trial.problems),
            trial.history.counts(),
            trial.seen,
            trial.history.lines(),
            Duration.ofNanos(System.nanoTime() - began));
    Files.write(rig.workspace.logs().resolve("seed-" + seed + ".history"), outcome.history());
    return outcome;
  }

  private void play(List<Fault> plan) throws Exception {
    try (BankFeed feed = new BankFeed(rig, tikv, seed, false, spread, history)) {
      Bank bank =
          new Bank(tikv, seed, feed.target.databasePrefix(), feed.hasKeylessTable(), history);
      splitForCuts(bank);
      long start = bank.expectExistingRows();
      rig.withJobManager(
          () -> {
            feed.start(start);
            rig.join(feed, history);
          });
      SafePointCheck safePoint = new SafePointCheck(tikv.gc(), feed.checkpoints::newestPosition);
      long end;
      try (Loop gc = new Loop("gc-" + seed, 100, safePoint::collectAndCheck, problems)) {
        try (Loop tellers = new Loop("bank-" + seed, 40, bank::step, problems);
            Injector injector = new Injector(rig, tikv, bank, feed, seed, history)) {
          for (int i = 0; i < plan.size() && problems.isEmpty(); i++) {
            injector.inject(plan.get(i));
          }
          seen.put("event-store-cuts", injector.cutsSeen());
          if (plan.contains(Fault.DDL_UNANSWERED)) {
            seen.put("ddl-cuts", injector.ddlCutsSeen());
          }
        }
        bank.finishDdl();
        if (feed.target instanceof IcebergTarget lake) {
          rig.withJobManager(
              () -> {
                feed.awaitDelivery(tikv.now());
                feed.awaitSyncpoint(lake);
              });
        }
        end = tikv.now();
        rig.withJobManager(() -> feed.awaitDelivery(end));
      } finally {
        rig.withJobManager(
            () -> {
              rig.leave(feed);
              if (!feed.end()) {
                problems.add("the job has ended by itself");
              }
            });
      }
      seen.put("safe-point-checks", safePoint.checks());
      seen.put("locks-resolved", tikv.sent(Sent.LOCK_RESOLVED));
      require(tikv.gc().safePoint() > start, "GC never passed the feed's start");
      require(
          history.counts().values().stream().mapToInt(n -> n).sum() >= plan.size(),
          "not every fault was injected");
      countCuts(feed, 0);
      judge(feed.target, bank, new Scope(start - 1, end, bank::isCaptured, feed.spread));
    }
  }

  private void playSliced(List<Fault> plan) throws Exception {
    try (BankFeed feed = new BankFeed(rig, tikv, seed, true, spread, history)) {
      Register register = new Register(tikv, seed, feed.target.databasePrefix(), history);
      Requester requester =
          new Requester(tikv, feed.target.feedId(), register, seed, spread, history);
      splitForCuts(register);
      long start = tikv.now();
      rig.withJobManager(
          () -> {
            feed.start(start);
            rig.join(feed, history);
          });
      long end;
      try {
        end = runSliced(plan, feed, register, requester);
        rig.withJobManager(feed::awaitFinish);
      } finally {
        rig.withJobManager(
            () -> {
              rig.leave(feed);
              feed.end();
            });
      }
      require(tikv.gc().safePoint() > start, "GC never passed the feed's start");
      Scope scope = new Scope(start - 1, end, (database, table) -> true, feed.spread);
      verdict =
          rig.whileDestinationIsUp(
              () ->
                  feed.target.judgeSliced(
                      tikv.ledger(), scope, requester.requested(), Bank.contentsOf(tikv.tables())));
      problems.addAll(verdict.problems());
      seen.putAll(feed.target.seen());
      seen.put("requests", requester.placed());
      keepHistoryOf(feed.target);
    }
  }

  /**
   * Returns the target ts that the feed is resumed with at last, mostly in the middle of a load.
   */
  private long runSliced(List<Fault> plan, BankFeed feed, Register register, Requester requester)
      throws Exception {
    SafePointCheck safePoint = new SafePointCheck(tikv.gc(), feed.checkpoints::newestPosition);
    try (Loop gc = new Loop("gc-" + seed, 100, safePoint::collectAndCheck, problems);
        Loop clerks = new Loop("register-" + seed, 40, register::step, problems)) {
      try (Loop requests = new Loop("requests-" + seed, 100, requester::step, problems);
          Injector injector = new Injector(rig, tikv, register, feed, seed, history)) {
        for (int i = 0; i < plan.size() && problems.isEmpty(); i++) {
          injector.inject(plan.get(i));
        }
      }
      rig.withJobManager(
          () -> {
            feed.await("the last request to be placed", requester::settle);
            feed.awaitDelivery(tikv.now());
          });
    }
    safePoint.collectAndCheck();
    seen.put("safe-point-checks", safePoint.checks());
    rig.withJobManager(feed::cancel);
    countCuts(feed, requester.placed());
    long end = register.finish();
    rig.withJobManager(() -> feed.resumeUpTo(end));
    return end;
  }

  private void judge(FeedTarget target, Bank bank, Scope scope) throws Exception {
    long start = scope.startTs() + 1;
    verdict = rig.whileDestinationIsUp(() -> target.judge(tikv.ledger(), scope, bank.contents()));
    problems.addAll(verdict.problems());
    seen.putAll(target.seen());
    if (target instanceof IcebergTarget lake) {
      judgeTags(lake.syncpoints());
    }
    if (target instanceof TopicTarget topic) {
      judgeWatermarks(topic.messages(), start);
    } else {
      seen.put(
          "ddl",
          tikv.ledger().ddls().stream()
              .map(CommittedDdl::commitTs)
              .filter(ts -> ts > start)
              .distinct()
              .count());
      require(
          tikv.ledger().changes().stream().anyMatch(change -> change.commitTs() > start),
          "no change was committed");
    }
    keepHistoryOf(target);
  }

  private void splitForCuts(Workload workload) {
    Random random = Fault.random(seed, "splits");
    for (int round = 0; spread && round < 5; round++) {
      workload.split(random);
    }
  }

  /** The requests that the test has not made are the feed's own. */
  private void countCuts(BankFeed feed, long made) {
    if (spread) {
      seen.put("cuts-and-merges", Requester.count(tikv, feed.target.feedId()) - made);
    }
  }

  private void keepHistoryOf(FeedTarget target) throws Exception {
    if (!problems.isEmpty()) {
      Files.write(
          rig.workspace
              .logs()
              .resolve("seed-" + seed + (target instanceof TopicTarget ? ".topic" : ".delivered")),
          rig.whileDestinationIsUp(target::history));
    }
  }

  private void judgeWatermarks(List<Message> messages, long start) {
    BankTotal total = BankTotal.check(messages, start, Bank.TOTAL);
    problems.addAll(total.problems());
    seen.put("watermarks-balanced", total.balanced());
    seen.put("ddl", messages.stream().filter(m -> m.kind() == Message.Kind.DDL).count());
    require(total.balanced() > 0, "the total was checked at no watermark");
    require(
        messages.stream().anyMatch(m -> m.kind() == Message.Kind.ROW && m.commitTs() > start),
        "no change was delivered");
  }

  private void judgeTags(List<Syncpoint> syncpoints) {
    BankTotal total = BankTotal.atTags(syncpoints, Bank.TOTAL);
    problems.addAll(total.problems());
    seen.put("tags-balanced", total.balanced());
    require(total.balanced() > 0, "the total was checked at no tag");
    require(seen.containsKey("compactions"), "no table was compacted");
    require(seen.containsKey("snapshots-expired"), "no snapshot expired");
  }

  private void require(boolean holds, String otherwise) {
    if (!holds) {
      problems.add("proves nothing: " + otherwise);
    }
  }

  /** A job's exception history is long, and the log has all of it. */
  private static String beginningOf(Throwable failure) {
    return String.join(
        "\n",
        failure
            .toString()
            .lines()
            .filter(line -> !line.matches("\\s+(at |\\.\\.\\. ).*|"))
            .distinct()
            .limit(12)
            .toList());
  }
}
