package io.tideline.job.cli;

import io.tideline.job.cli.records.FeedRecord;
import io.tideline.job.cli.records.RecordStore;
import io.tideline.job.cli.terminal.CommandException;
import io.tideline.job.cli.terminal.Exit;
import io.tideline.job.cli.terminal.Times;
import io.tideline.job.config.Flag;
import io.tideline.job.config.JobArguments;
import io.tideline.job.config.ParsedFlags;
import io.tideline.source.gc.FeedEntry;
import io.tideline.source.lifecycle.FeedState;
import io.tideline.tikv.Tso;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** {@code list} and {@code query}. Their JSON has TiCDC's keys where TiCDC has them. */
final class Show {
  private static final int LISTED_ERROR_LENGTH = 70;

  private Show() {}

  static void list(Invocation invocation) throws IOException, InterruptedException {
    List<FeedStatus> feeds = new ArrayList<>();
    int unknown = 0;
    for (String id : ids(invocation)) {
      try {
        feeds.add(Observer.of(invocation, id));
      } catch (IOException | CommandException e) {
        CommandException failure = CommandException.of(e);
        if (failure.exit != Exit.NOT_FOUND) {
          invocation.terminal.warn("Feed %s is left out. %s".formatted(id, failure.text()));
          unknown++;
        }
      }
    }
    if (!invocation.given.has(Flag.ALL)) {
      feeds.removeIf(
          feed -> feed.state() == FeedState.FINISHED || feed.state() == FeedState.REMOVED);
    }
    if (invocation.given.has(Flag.JSON)) {
      invocation.terminal.json(feeds.stream().map(Show::listed).toList());
    } else {
      List<List<String>> rows =
          new ArrayList<>(List.of(List.of("ID", "STATE", "CHECKPOINT", "LAG", "ERROR")));
      feeds.forEach(feed -> rows.add(row(feed)));
      invocation.terminal.table(rows);
    }
    if (unknown > 0) {
      throw Exit.UNREACHABLE.because(
          "The state of %d feed(s) is not known; see the warnings.".formatted(unknown));
    }
  }

  static void query(Invocation invocation) throws IOException, InterruptedException {
    String id = JobArguments.feedId(invocation.given);
    if (invocation.given.has(Flag.PRINT_CONFIG)) {
      invocation.terminal.out().print(ShownSettings.of(invocation.record(id).settings()).config());
      return;
    }
    if (invocation.given.has(Flag.WATCH)) {
      Following.untilItEnds(
          invocation,
          id,
          feed -> {
            if (!invocation.given.has(Flag.JSON)) {
              invocation.terminal.newPage();
            }
            print(invocation, feed);
          });
    } else {
      print(invocation, Observer.of(invocation, id));
    }
  }

  private static void print(Invocation invocation, FeedStatus feed) {
    boolean simple = invocation.given.has(Flag.SIMPLE);
    if (invocation.given.has(Flag.JSON)) {
      invocation.terminal.json(facts(feed, simple));
    } else {
      invocation.terminal.table(lines(feed, simple));
    }
  }

  private static Set<String> ids(Invocation invocation) throws IOException, InterruptedException {
    Set<String> ids = new TreeSet<>();
    RecordStore store = invocation.storeIfAny();
    if (store != null) {
      ids.addAll(store.ids());
    }
    boolean hasPd = invocation.given.has(Flag.PD);
    if ((store == null && !hasPd) || invocation.hasFlink()) {
      invocation.flink().feeds().forEach(job -> ids.add(job.feedId()));
      ids.addAll(invocation.unrecorded.inOtherJobs().keySet());
    }
    if (hasPd) {
      invocation.cluster(invocation.given).pd().serviceEntries().stream()
          .flatMap(entry -> FeedEntry.of(entry).stream())
          .forEach(entry -> ids.add(entry.feedId()));
    }
    return ids;
  }

  private static List<String> row(FeedStatus feed) {
    String error =
        feed.error() == null || feed.state() == FeedState.NORMAL ? "" : feed.error().message();
    Duration lag = lag(feed);
    return List.of(
        feed.id(),
        feed.state().toString(),
        feed.checkpointTs() == 0 ? "-" : Times.of(feed.checkpointTs()).toString(),
        lag == null ? "-" : Times.brief(lag),
        error.length() > LISTED_ERROR_LENGTH
            ? error.substring(0, LISTED_ERROR_LENGTH) + "..."
            : error);
  }

  private static Map<String, Object> listed(FeedStatus feed) {
    Map<String, @Nullable Object> summary = new LinkedHashMap<>();
    summary.put("state", feed.state().toString());
    summary.put("tso", tso(feed.checkpointTs()));
    summary.put("checkpoint", time(feed.checkpointTs()));
    summary.put("error", error(feed));
    return new TreeMap<>(Map.of("id", feed.id(), "summary", summary));
  }

  private static Map<String, @Nullable Object> facts(FeedStatus feed, boolean simple) {
    Map<String, @Nullable Object> facts = new LinkedHashMap<>();
    facts.put("id", feed.id());
    facts.put("state", feed.state().toString());
    facts.put("checkpoint_tso", tso(feed.checkpointTs()));
    facts.put("checkpoint_time", time(feed.checkpointTs()));
    facts.put("error", error(feed));
    if (simple) {
      return facts;
    }
    Duration lag = lag(feed);
    facts.put("lag_ms", lag == null ? null : lag.toMillis());
    facts.put("measured_at", feed.measuredAt().toString());
    facts.put("age_ms", age(feed).toMillis());
    facts.put("stalls", feed.stalls());
    facts.put("load", new ShownLoad(feed.load()).facts());
    new ShownTables(feed.tables()).addFacts(facts);
    facts.put("safe_point_tso", feed.entry() == null ? null : feed.entry().stored().safePoint());
    facts.put(
        "restorable_until",
        feed.entry() == null ? null : feed.entry().stored().expiresAt().toString());
    facts.put("savepoint", feed.savepoint());
    facts.put("job_id", feed.job() == null ? null : feed.job().id());
    FeedRecord record = feed.record();
    ParsedFlags settings = record == null ? new ParsedFlags(Map.of()) : record.settings().asGiven();
    facts.put("sink_uri", settings.text(Flag.SINK_URI));
    facts.put("create_time", record == null ? null : time(record.createdTs()));
    facts.put("start_ts", record == null ? null : record.run().startTs());
    facts.put("target_ts", tso(Long.parseLong(settings.text(Flag.TARGET_TS, "0"))));
    ShownSettings shown = record == null ? null : ShownSettings.of(record.settings());
    facts.put("flags", shown == null ? null : shown.flags());
    facts.put("config", shown == null ? null : shown.config());
    return facts;
  }

  private static List<List<String>> lines(FeedStatus feed, boolean simple) {
    List<List<String>> lines = new ArrayList<>();
    lines.add(List.of("Feed", feed.id()));
    lines.add(List.of("State", feed.state().toString()));
    lines.add(
        List.of(
            "Checkpoint",
            feed.checkpointTs() == 0 ? "not known" : Tso.describe(feed.checkpointTs())));
    if (feed.error() != null) {
      lines.add(
          List.of(
              "Last error", Times.withDistance(feed.error().at()) + " " + feed.error().message()));
    }
    if (simple) {
      return lines;
    }
    Duration lag = lag(feed);
    if (lag != null) {
      lines.add(List.of("Lag", Times.brief(lag)));
    }
    lines.addAll(new ShownLoad(feed.load()).lines());
    lines.addAll(new ShownTables(feed.tables()).lines());
    feed.stalls().forEach(stall -> lines.add(List.of("Held by", stall)));
    lines.add(List.of("Measured", Times.withDistance(feed.measuredAt())));
    if (feed.entry() == null) {
      lines.add(
          List.of(
              "Safe point",
              feed.record() == null ? "none found; it takes --pd to see one" : "none"));
    } else {
      lines.add(List.of("Safe point", Tso.describe(feed.entry().stored().safePoint())));
      lines.add(List.of("Restorable until", Times.withDistance(feed.entry().stored().expiresAt())));
    }
    if (feed.savepoint() != null) {
      lines.add(List.of("Savepoint", feed.savepoint()));
    }
    if (feed.record() != null) {
      lines.add(List.of("Sink", feed.record().settings().asGiven().required(Flag.SINK_URI)));
    }
    lines.add(List.of("Flink job", feed.job() == null ? "none found" : feed.job().id()));
    if (feed.record() != null) {
      lines.addAll(ShownSettings.of(feed.record().settings()).lines());
    }
    return lines;
  }

  private static @Nullable Duration lag(FeedStatus feed) {
    return feed.checkpointTs() == 0 || feed.state() == FeedState.FINISHED
        ? null
        : between(Times.of(feed.checkpointTs()), feed.measuredAt());
  }

  private static Duration age(FeedStatus feed) {
    return between(feed.measuredAt(), Instant.now());
  }

  /** The times are from different machines' clocks. */
  private static Duration between(Instant earlier, Instant later) {
    return earlier.isAfter(later) ? Duration.ZERO : Duration.between(earlier, later);
  }

  private static @Nullable Map<String, String> error(FeedStatus feed) {
    return feed.error() == null
        ? null
        : new TreeMap<>(
            Map.of("time", feed.error().at().toString(), "message", feed.error().message()));
  }

  private static @Nullable Long tso(long ts) {
    return ts == 0 ? null : ts;
  }

  private static @Nullable String time(long ts) {
    return ts == 0 ? null : Times.of(ts).toString();
  }
}
