package io.tideline.job.cli;

import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.key.Handles;
import io.tideline.codec.schema.Names;
import io.tideline.core.destination.Destination;
import io.tideline.job.cli.records.FeedRecord;
import io.tideline.job.cli.terminal.Exit;
import io.tideline.job.config.FeedConfig;
import io.tideline.job.config.Flag;
import io.tideline.job.config.JobArguments;
import io.tideline.job.config.ParsedFlags;
import io.tideline.job.config.Repairs;
import io.tideline.job.verify.TableResult;
import io.tideline.source.enumerator.CatalogScan;
import io.tideline.source.request.Request;
import io.tideline.tikv.cluster.TikvCluster;
import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** {@code backfill}, and the second half of {@code verify --repair}. */
final class Backfill {
  private final Invocation invocation;
  private final FeedStatus feed;
  private final Requests requests;
  private final Map<String, TableDefinition> tables;

  /** Null for a feed without a record, unless {@code --sink-uri} is given. */
  private final @Nullable Destination destination;

  private final List<Request.Ask> asks = new ArrayList<>();

  private Backfill(Invocation invocation) throws IOException, InterruptedException {
    this.invocation = invocation;
    ParsedFlags given = invocation.given;
    String id = JobArguments.feedId(given);
    FeedRecord record = given.has(Flag.PD) ? invocation.recordIfAny(id) : invocation.record(id);
    feed = Observer.of(invocation, id);
    feed.require(LifecycleCommand.BACKFILL);
    TikvCluster cluster = Objects.requireNonNull(invocation.clusterIfAny(record));
    requests = new Requests(invocation, feed, cluster);
    ParsedFlags stored = record == null ? given : record.settings().asGiven();
    FeedConfig config = JobArguments.config(given.has(Flag.CONFIG) ? given : stored);
    tables =
        CatalogScan.at(cluster.pd().timestamp(), cluster, requests.selection(config.tables()))
            .tables();
    destination =
        stored.has(Flag.SINK_URI) ? DestinationChores.outputOf(given, stored).destination() : null;
  }

  static void run(Invocation invocation) throws IOException, InterruptedException {
    ParsedFlags given = invocation.given;
    String name = Repairs.table(Flag.TABLE, given.required(Flag.TABLE));
    BigInteger from = key(given, Flag.FROM_KEY);
    BigInteger to = key(given, Flag.TO_KEY);
    Backfill backfill = new Backfill(invocation);
    backfill.add(name, from == null && to == null ? List.of() : backfill.rangeOf(name, from, to));
    long ts = backfill.submit();
    if (ts != 0 && given.has(Flag.WAIT)) {
      Following.untilLoaded(invocation, backfill.feed.id(), ts, "Feed %s has taken the request up");
    }
    String outcome =
        ts == 0
            ? "Feed %s sends %s again once it is resumed."
            : given.has(Flag.WAIT)
                ? "Feed %s has sent %s again."
                : "Feed %s is sending %s again. See tideline query.";
    invocation.report(
        outcome.formatted(backfill.feed.id(), name),
        Map.of("id", backfill.feed.id(), "table", name, "ts", ts));
  }

  /** Asks for what differs, and returns how many tables that concerns. */
  static int repair(Invocation invocation, List<TableResult> results)
      throws IOException, InterruptedException {
    Backfill backfill = new Backfill(invocation);
    for (TableResult result : results) {
      if (result.verdict() == TableResult.Verdict.DIFFERENT && result.problem() == null) {
        String name = Names.lowerCase(result.table());
        backfill.add(name, backfill.rangesOf(name, result));
      }
    }
    if (!backfill.asks.isEmpty()) {
      backfill.submit();
    }
    return backfill.asks.size();
  }

  private static @Nullable BigInteger key(ParsedFlags given, Flag flag) {
    if (given.has(flag) && !given.required(flag).matches("-?\\d{1,20}")) {
      throw Exit.BAD_INPUT.because(flag + " must be a whole number, such as 1000.");
    }
    return given.has(flag) ? new BigInteger(given.required(flag)) : null;
  }

  private List<Handles> rangeOf(String name, @Nullable BigInteger from, @Nullable BigInteger to) {
    KeyRanges keys = KeyRanges.of(find(name));
    if (keys == null || empties(name)) {
      throw Exit.BAD_INPUT.because(
          "%s can only be sent whole: a range needs a clustered primary key of one integer column, and for a database or Iceberg no partitions. Leave out --from and --to."
              .formatted(name));
    }
    List<Handles> ranges = keys.between(from, to);
    if (ranges.isEmpty()) {
      throw Exit.BAD_INPUT.because(
          "No value of %s lies from --from up to --to. Correct them."
              .formatted(Names.quoted(keys.key().name())));
    }
    return ranges;
  }

  /** Empty for the whole table: a sample of the differences does not say where the others are. */
  private List<Handles> rangesOf(String name, TableResult result) {
    KeyRanges keys = KeyRanges.of(find(name));
    if (keys == null
        || empties(name)
        || !result.complete()
        || !result.key().equals(List.of(keys.key().name()))) {
      return List.of();
    }
    return result.differences().stream()
        .filter(range -> (range.from() + range.to()).matches("[-\\d]+"))
        .flatMap(
            range ->
                keys.between(new BigInteger(range.from()), new BigInteger(range.to())).stream())
        .toList();
  }

  private void add(String name, List<Handles> ranges) {
    find(name);
    asks.add(new Request.Backfill(name, ranges));
    invocation.terminal.progress(
        empties(name)
            ? name
                + ": emptied in the destination, and loaded anew. Its key does not allow a repair in place."
            : "%s: %s."
                .formatted(
                    name, ranges.isEmpty() ? "all rows" : ranges.size() + " range(s) of its key"));
  }

  private long submit() throws IOException, InterruptedException {
    if (destination == null) {
      invocation.terminal.warn(
          "A database or Iceberg empties a table first, unless one integer column clusters it and it has no partitions. Give --sink-uri and --config to have that checked.");
    }
    invocation.confirm("Have feed %s send that again?".formatted(feed.id()));
    requests.submit(asks);
    return requests.awaitPlaced();
  }

  private boolean empties(String name) {
    return destination != null && destination.emptiesToBackfill(find(name));
  }

  private TableDefinition find(String name) {
    TableDefinition table = tables.get(name);
    if (table == null) {
      throw Exit.BAD_INPUT.because(
          "%s is no table that feed %s captures. Check the name and the filter rules. A routed table goes by its target's name, and a feed without a record needs its --config."
              .formatted(name, feed.id()));
    }
    return table;
  }
}
