package io.tideline.job.cli;

import static io.tideline.job.config.Flag.ALL;
import static io.tideline.job.config.Flag.CHANGEFEED_ID;
import static io.tideline.job.config.Flag.CONFIG;
import static io.tideline.job.config.Flag.FLINK;
import static io.tideline.job.config.Flag.FLINK_SETTING;
import static io.tideline.job.config.Flag.FROM_SAVEPOINT;
import static io.tideline.job.config.Flag.JSON;
import static io.tideline.job.config.Flag.KEEP;
import static io.tideline.job.config.Flag.NO_CONFIRM;
import static io.tideline.job.config.Flag.OFFLINE;
import static io.tideline.job.config.Flag.OVERWRITE_CHECKPOINT_TS;
import static io.tideline.job.config.Flag.PARALLELISM;
import static io.tideline.job.config.Flag.PRINT_CONFIG;
import static io.tideline.job.config.Flag.RECORDS;
import static io.tideline.job.config.Flag.RESNAPSHOT;
import static io.tideline.job.config.Flag.SCHEMA_REGISTRY;
import static io.tideline.job.config.Flag.SIMPLE;
import static io.tideline.job.config.Flag.SINK_URI;
import static io.tideline.job.config.Flag.SKIP_TXN;
import static io.tideline.job.config.Flag.STARTUP;
import static io.tideline.job.config.Flag.START_TS;
import static io.tideline.job.config.Flag.TARGET_TS;
import static io.tideline.job.config.Flag.TIMEOUT;

import io.tideline.job.config.ClusterFlags;
import io.tideline.job.config.Flag;
import io.tideline.job.config.Syntax;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/** A verb of the command line. The first sentence of its description is its summary. */
record Command(String name, Syntax syntax, Action action) {
  interface Action {
    void run(Invocation invocation) throws IOException, InterruptedException;
  }

  private static final List<Flag> PLACES = List.of(FLINK, RECORDS, TIMEOUT, JSON);

  static final List<Command> ALL_COMMANDS =
      List.of(
          of(
              "create",
              "--pd ADDRESSES --sink-uri URI [-c ID]",
              "Start a new feed. Waits for its first checkpoint, and leaves nothing behind if it fails before.",
              Create::run,
              List.of(
                  List.of(
                      CHANGEFEED_ID,
                      SINK_URI,
                      SCHEMA_REGISTRY,
                      CONFIG,
                      STARTUP,
                      START_TS,
                      TARGET_TS,
                      OVERWRITE_CHECKPOINT_TS,
                      PARALLELISM,
                      FLINK_SETTING,
                      Flag.WAIT,
                      NO_CONFIRM),
                  ClusterFlags.FLAGS,
                  PLACES),
              "--flink http://flink:8081 --pd pd1:2379 -c shop \\\n  --sink-uri 'kafka://kafka1:9092/shop?protocol=canal-json' --config shop.toml"),
          of(
              "list",
              "",
              "Show the feeds and their states.",
              Show::list,
              List.of(List.of(ALL), ClusterFlags.FLAGS, PLACES),
              "--flink http://flink:8081 --all --json"),
          of(
              "query",
              "-c ID",
              "Show one feed's state, lag, load, last error, safe point and settings. For a feed without a record, give --pd too.",
              Show::query,
              List.of(
                  List.of(CHANGEFEED_ID, SIMPLE, Flag.WATCH, PRINT_CONFIG),
                  ClusterFlags.FLAGS,
                  PLACES),
              "-c shop",
              "-c shop --json | jq .checkpoint_tso",
              "-c shop --print-config   # to edit, and give to update"),
          of(
              "pause",
              "-c ID",
              "Stop a feed with a savepoint. If none can be taken, its last checkpoint is kept. It holds GC back for gc-ttl.",
              Pause::run,
              List.of(List.of(CHANGEFEED_ID, NO_CONFIRM), PLACES),
              "-c shop"),
          of(
              "resume",
              "-c ID",
              "Start a stopped, failed or finished feed again. It goes on from its newest checkpoint or savepoint. --sink-uri and --config only bring back literal secrets, which are not stored.",
              Resume::run,
              List.of(
                  List.of(
                      CHANGEFEED_ID,
                      OVERWRITE_CHECKPOINT_TS,
                      STARTUP,
                      FROM_SAVEPOINT,
                      RESNAPSHOT,
                      SKIP_TXN,
                      SINK_URI,
                      SCHEMA_REGISTRY,
                      CONFIG,
                      NO_CONFIRM),
                  PLACES),
              "-c shop",
              "-c shop --skip-txn 463112233445566778 --resnapshot shop.orders",
              "-c shop --overwrite-checkpoint-ts now --startup initial"),
          of(
              "update",
              "-c ID",
              "Change a feed's settings. Shows what changes, and asks. A running job takes filter.rules and snapshot-rate as it goes, and is restarted for anything else. --config replaces the whole file.",
              Update::run,
              List.of(
                  List.of(
                      CHANGEFEED_ID,
                      SINK_URI,
                      SCHEMA_REGISTRY,
                      CONFIG,
                      TARGET_TS,
                      PARALLELISM,
                      FLINK_SETTING,
                      NO_CONFIRM),
                  ClusterFlags.FLAGS,
                  PLACES),
              "-c shop --config shop.toml --parallelism 4",
              "-c shop --pd pd1:2379 --config shop.toml   # a feed without a record"),
          of(
              "backfill",
              "-c ID --table DB.TABLE",
              "Send a table's rows again while the feed goes on. A database or Iceberg also loses the rows that TiDB lacks.",
              Backfill::run,
              List.of(
                  List.of(
                      CHANGEFEED_ID,
                      Flag.TABLE,
                      Flag.FROM_KEY,
                      Flag.TO_KEY,
                      Flag.WAIT,
                      SINK_URI,
                      CONFIG,
                      NO_CONFIRM),
                  ClusterFlags.FLAGS,
                  PLACES),
              "-c shop --table shop.orders --wait",
              "-c shop --table shop.orders --from 1000 --to 1999"),
          of(
              "remove",
              "-c ID",
              "End a feed for good, and let go of TiDB's GC. Its checkpoints, open transactions and progress rows go; topics and tables stay.",
              Remove::run,
              List.of(
                  List.of(CHANGEFEED_ID, SINK_URI, CONFIG, NO_CONFIRM), ClusterFlags.FLAGS, PLACES),
              "-c shop",
              "-c shop --pd pd1:2379   # a feed without a record"),
          of(
              "savepoint",
              "-c ID",
              "Take a savepoint of a running feed, and keep it restorable.",
              Savepoint::run,
              List.of(List.of(CHANGEFEED_ID, KEEP, NO_CONFIRM), ClusterFlags.FLAGS, PLACES),
              "-c shop --keep 6h"),
          of(
              "check",
              "--pd ADDRESSES --sink-uri URI",
              "Try a feed's settings without starting it. Reports versions, tables, and what in the destination would stop the feed or break exactly-once.",
              Check::run,
              List.of(
                  List.of(SINK_URI, SCHEMA_REGISTRY, CONFIG, OFFLINE, CHANGEFEED_ID),
                  ClusterFlags.FLAGS,
                  PLACES),
              "--pd pd1:2379 --sink-uri 'kafka://kafka1:9092/shop?protocol=canal-json'",
              "--offline --config shop.toml --sink-uri 'kafka://kafka1:9092/shop'"),
          of(
              "verify",
              "-c ID",
              "Compare a feed's copy with TiDB, row by row. The feed goes on; a busy one stands still for about three checkpoints. Exits with 1 if they differ.",
              Verify::run,
              List.of(
                  List.of(CHANGEFEED_ID, Flag.THREADS, Flag.REPAIR, SINK_URI, CONFIG, NO_CONFIRM),
                  ClusterFlags.FLAGS,
                  PLACES),
              "-c standby",
              "-c standby --json | jq .equal",
              "-c standby --repair"),
          of(
              "safepoints",
              "--pd ADDRESSES",
              "Show who holds TiDB's GC back, since when and until when.",
              SafePoints::run,
              List.of(ClusterFlags.FLAGS, List.of(JSON, Flag.SERVE)),
              "--pd pd1:2379",
              "--pd pd1:2379 --serve 0.0.0.0:9250"));

  String summary() {
    return syntax.description().replaceFirst("\\. .*", ".");
  }

  private static Command of(
      String name,
      String needed,
      String description,
      Action action,
      List<List<Flag>> flags,
      String... examples) {
    String start = "tideline " + name + " ";
    return new Command(
        name,
        new Syntax(
            (start + needed).strip() + " [FLAGS]",
            description,
            flags.stream().flatMap(List::stream).toList(),
            Stream.of(examples).map(example -> start + example).toList()),
        action);
  }
}
