package io.tideline.demo.soak;

import io.tideline.harness.destination.Cut;
import io.tideline.simulator.Faults;
import io.tideline.simulator.SimulatedCluster;
import io.tideline.simulator.core.Hold;
import io.tideline.simulator.core.KeySet;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.Transaction;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** Carries out one seed's faults. Those that last end by themselves, so that they overlap. */
final class Injector implements AutoCloseable {
  /** Beyond the 5 s after which a reader acts on a region that does not advance. */
  private static final int LONG_MILLIS = 6500;

  private static final int CUT_POLLS = 10;

  private final Rig rig;
  private final SimulatedCluster tikv;
  private final Faults faults;
  private final Workload workload;
  private final BankFeed feed;
  private final History history;
  private final Random random;
  private final Map<Fault, Integer> planned = new EnumMap<>(Fault.class);
  private final List<CompletableFuture<Void>> lasting = new ArrayList<>();
  private final List<Future<?>> ddlCuts = new ArrayList<>();
  private long cutsSeen;

  Injector(
      Rig rig,
      SimulatedCluster tikv,
      Workload workload,
      BankFeed feed,
      long seed,
      History history) {
    this.rig = rig;
    this.tikv = tikv;
    this.workload = workload;
    this.feed = feed;
    this.history = history;
    faults = tikv.faults();
    random = Fault.random(seed, "faults");
  }

  void inject(Fault fault) throws Exception {
    rig.withJobManager(this::letTimePass);
    int times = planned.merge(fault, 1, Integer::sum);
    int choice = random.nextInt(1000);
    switch (fault) {
      case DESTINATION_DOWN -> rig.stopDestination(history, times, choice);
      case KILL -> rig.withJobManager(() -> rig.killTaskManager(feed, history, times, choice));
      case KILL_JOB_MANAGER -> rig.killJobManager(history, times);
      default -> {
        history.announce(fault);
        rig.withJobManager(() -> history.add(fault, strike(fault, choice)));
      }
    }
  }

  long cutsSeen() {
    return cutsSeen;
  }

  /** Those that have met a DDL so far. */
  long ddlCutsSeen() {
    return ddlCuts.stream().filter(Future::isDone).count();
  }

  /** Waits until every fault has ended. */
  @Override
  public void close() {
    lasting.forEach(CompletableFuture::join);
  }

  /** Faults come in bursts. Without rests, all would meet the feed at its first position. */
  private void letTimePass() throws Exception {
    int choice = random.nextInt(12);
    if (choice == 0) {
      feed.awaitDelivery(tikv.now());
    } else if (choice < 4) {
      feed.awaitCheckpoint();
    } else {
      Thread.sleep(random.nextInt(250));
    }
  }

  private String strike(Fault fault, int choice) throws Exception {
    return switch (fault) {
      case SPLIT -> "at " + workload.split(random);
      case MERGE -> {
        List<Table> tables = workload.lastingTables();
        KeySet one = tables.get(choice % tables.size());
        KeySet other = tables.get(random.nextInt(tables.size()));
        faults.merge(one, other);
        yield "from " + one + " to " + other;
      }
      case LEADER_MOVE -> {
        faults.moveLeader(target(choice));
        yield "of " + name(choice);
      }
      case REGION_TROUBLE ->
          String.join(", ", faults.injectRandom(), faults.injectRandom(), faults.injectRandom());
      case BROKEN_STREAMS -> {
        faults.breakStreams();
        yield "";
      }
      case STORE_DOWN -> "of " + name(choice) + upTo(2000, faults.stopStoreOf(target(choice)));
      case STORE_RESTART -> {
        tikv.restarts().upgradeStore(1 + choice % 3, "8.5.7");
        yield "of store " + (1 + choice % 3);
      }
      case BUSY_STORES -> {
        faults.busyRegistrations(1 + choice % 6);
        faults.busyReads(1 + choice % 4);
        faults.moveLeader(target(choice));
        yield "after a move of " + name(choice);
      }
      case PD_ELECTION -> upTo(1500, faults.pdElection());
      case PD_OUTAGE -> upTo(2500, faults.pdOutage());
      case SILENT_REGION -> "of " + name(choice) + shortOrLong(faults.silence(target(choice)));
      case DEAD_WRITER -> deadWriter(choice);
      case LONG_TRANSACTION -> {
        Transaction open = workload.writeApart(tikv.begin(), random).prewrite();
        boolean commits = choice % 4 > 0;
        yield open.startTs()
            + (commits ? " commits" : " rolls back")
            + shortOrLong(commits ? open::commit : open::rollback);
      }
      case BACKLOG -> backlog(choice);
      case HUGE_TRANSACTION -> {
        long bytes = rig.heapBytes + rig.heapBytes / 4;
        yield "of %s MiB at %s".formatted(bytes >> 20, bank().archiveAtOnce(bytes));
      }
      case FULL_DISK -> fullDisk(choice);
      case TASK_FAILURE -> {
        feed.failTask(choice);
        yield "";
      }
      case CHECKPOINT_FAILURE -> {
        feed.failCheckpoint();
        yield "";
      }
      case SAVEPOINT -> {
        feed.savepoint();
        yield "";
      }
      case PAUSE -> {
        boolean clean = feed.stopWithSavepoint();
        Thread.sleep(choice);
        feed.resume();
        yield "for " + choice + " ms" + (clean ? "" : ", without its savepoint");
      }
      case CANCEL -> {
        feed.cancel();
        Thread.sleep(choice / 2);
        feed.resume();
        yield "for " + choice / 2 + " ms";
      }
      case CONNECTIONS_CUT, COMMIT_LOST, COMMIT_LATE, COMMIT_UNANSWERED -> {
        feed.cut(Objects.requireNonNull(fault.cut));
        yield "";
      }
      case DDL_UNANSWERED -> {
        ddlCuts.add(feed.target.cut(Cut.DDL_UNANSWERED));
        yield "at the next DDL, if one comes";
      }
      case DESTINATION_DOWN, KILL, KILL_JOB_MANAGER ->
          throw new IllegalArgumentException(fault + " is the rig's");
    };
  }

  private String deadWriter(int choice) {
    Transaction dead =
        workload.writeApart(choice % 5 < 3 ? tikv.begin() : tikv.begin().asyncCommit(), random);
    String when =
        switch (choice % 5) {
          case 0 -> {
            dead.prewriteSecondaries();
            yield "before its primary lock";
          }
          case 1 -> {
            dead.prewrite();
            yield "before its commit";
          }
          case 2 -> "after committing its primary at " + dead.commitPrimary();
          case 3 -> {
            dead.prewriteAllButLast();
            yield "before an async commit's last lock";
          }
          default -> {
            dead.prewrite();
            yield "after an async commit's last lock";
          }
        };
    dead.abandon();
    return dead.startTs() + " dies " + when;
  }

  /** More than twice the disk budget piles up behind a silent table or catalog. */
  private String backlog(int choice) throws InterruptedException {
    boolean catalog = choice % 3 == 0;
    try (Hold silence = faults.silence(catalog ? SimulatedCluster.CATALOG : bank().archive)) {
      bank().fillArchive(random);
      long cuts = 0;
      // A restarting feed reads the backlog later, so no cut need come now.
      for (int poll = 0; poll < CUT_POLLS && cuts == 0; poll++) {
        Thread.sleep(150);
        cuts = feed.eventStoreCuts();
      }
      cutsSeen += cuts;
      return "behind "
          + (catalog ? "the catalog" : "its table")
          + ", cut "
          + cuts
          + " times so far";
    }
  }

  /**
   * Other seeds' feeds share the disk, and fail too if they spill meanwhile. The table is not held
   * back: a log that the disk budget has cut drops new rows unwritten until it is released.
   */
  private String fullDisk(int choice) throws Exception {
    try (FullDisk disk = new FullDisk(rig.workspace.dir().resolve("tmp"))) {
      feed.provoke(
          "No space left on device",
          () -> {
            disk.spread();
            bank().archiveLargeRow();
          });
      Thread.sleep(choice);
    }
    return "until the job failed, and " + choice + " ms more";
  }

  /** Only a plan for the bank has the faults that fill its archive. */
  private Bank bank() {
    return (Bank) workload;
  }

  private KeySet target(int choice) {
    List<KeySet> targets = new ArrayList<>(workload.lastingTables());
    targets.add(tikv.jobTable());
    targets.add(SimulatedCluster.CATALOG);
    return targets.get(choice % targets.size());
  }

  private String name(int choice) {
    return target(choice) instanceof Table table ? table.toString() : "the catalog";
  }

  private String shortOrLong(Hold hold) {
    return release(random.nextInt(3) == 0 ? LONG_MILLIS : 200 + random.nextInt(2000), hold);
  }

  private String upTo(int millis, Hold hold) {
    return release(100 + random.nextInt(millis - 100), hold);
  }

  private String release(int millis, Hold hold) {
    lasting.add(
        CompletableFuture.runAsync(
            hold::release, CompletableFuture.delayedExecutor(millis, TimeUnit.MILLISECONDS)));
    return " for " + millis + " ms";
  }
}
