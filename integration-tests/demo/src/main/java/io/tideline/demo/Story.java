package io.tideline.demo;

import io.tideline.harness.validate.Scope;
import io.tideline.harness.validate.Verdict;
import io.tideline.simulator.SimulatedCluster;
import io.tideline.simulator.core.Hold;
import io.tideline.simulator.workload.ShopWorkload;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** What happens to the shop and its feed, in order. */
final class Story {
  private static final int TRANSACTIONS_PER_SECOND = 100;
  private static final int ACTS = 4;
  private static final int EARLIER_TRANSACTIONS = 2000;

  private final Stack.Running servers;
  private final SimulatedCluster tikv;
  private final DemoFeed feed;
  private final Screen screen;
  private final ShopWorkload shop;

  Story(Stack.Running servers, DemoFeed feed, Screen screen) {
    this.servers = servers;
    this.tikv = servers.tikv();
    this.feed = feed;
    this.screen = screen;
    shop = new ShopWorkload(tikv, 1);
  }

  /** Every act takes place however short the workload is; the feed then catches up afterwards. */
  Verdict play(Duration length) throws IOException, InterruptedException {
    startFromFilledTables();
    screen.announce(
        "The shop opens for %d s. GC collects all that the feed's safe point allows."
            .formatted(length.toSeconds()));
    long opened = System.nanoTime();
    long act = length.toNanos() / ACTS;
    long end;
    try (Hold gc = tikv.gc().runEagerly();
        Ticker ticker = new Ticker(tikv, feed, screen)) {
      try (OpeningHours hours = new OpeningHours(shop, TRANSACTIONS_PER_SECOND, length)) {
        sleepUntil(opened + act);
        killTasks();
        sleepUntil(opened + 2 * act);
        changeSchemas();
        sleepUntil(opened + 3 * act);
        rescale();
        sleepUntil(opened + length.toNanos());
      }
      screen.announce(
          "The shop has closed. Waiting for %s to have everything.".formatted(feed.sink.name()));
      end = feed.catchUp();
    }
    return judge(end);
  }

  /** Gives further feeds something to send. */
  void keepShopOpen() {
    shop.runInBackground(2);
  }

  private void startFromFilledTables() {
    shop.steps(EARLIER_TRANSACTIONS);
    long start = tikv.now();
    shop.tables()
        .forEach(
            table ->
                tikv.ledger().addExisting(table.database(), table.name(), start, table.rows()));
    screen.announce(
        "The shop's tables hold %d rows. Submitting the job jar at parallelism 2, to send them and all that follows."
            .formatted(shop.tables().stream().mapToInt(table -> table.rows().size()).sum()));
    feed.start(start, 2);
    feed.catchUp();
  }

  private void killTasks() throws IOException {
    screen.announce("Killing the TaskManager and its tasks with SIGKILL, and starting another.");
    servers.flink().killTaskManager();
    servers.flink().startTaskManager();
    feed.catchUp();
    screen.announce("The feed has recovered from its last checkpoint.");
  }

  private void changeSchemas() throws IOException {
    screen.announce("DDL: adding a column, creating a table and dropping a column.");
    shop.addCustomerTier();
    shop.createReviews();
    shop.dropOrderNote();
    shop.steps(20);
    feed.catchUp();
    feed.sink
        .samples()
        .forEach(sample -> screen.say("    " + feed.sink.name() + " has: " + sample));
  }

  private void rescale() {
    screen.announce("Stopping with a savepoint.");
    String savepoint = feed.stopWithSavepoint();
    shop.steps(20);
    screen.announce("Restoring the savepoint at parallelism 3.");
    feed.submit(3, savepoint);
  }

  private Verdict judge(long end) throws IOException {
    List<String> violations = tikv.takeViolations();
    if (!violations.isEmpty()) {
      throw new IllegalStateException("The feed broke a rule of TiKV's: " + violations);
    }
    return feed.sink.judge(new Scope(feed.startTs() - 1, end, (database, table) -> true), screen);
  }

  private static void sleepUntil(long nanoTime) throws InterruptedException {
    TimeUnit.NANOSECONDS.sleep(nanoTime - System.nanoTime());
  }
}
