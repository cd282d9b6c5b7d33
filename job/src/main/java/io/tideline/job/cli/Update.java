package io.tideline.job.cli;

import io.tideline.core.destination.Destination;
import io.tideline.job.cli.records.FeedRecord;
import io.tideline.job.cli.records.FeedSettings;
import io.tideline.job.cli.terminal.Exit;
import io.tideline.job.config.ExpressionReview;
import io.tideline.job.config.FeedConfig;
import io.tideline.job.config.FeedOutput;
import io.tideline.job.config.Flag;
import io.tideline.job.config.JobArguments;
import io.tideline.job.config.ParsedFlags;
import io.tideline.job.config.RuleReview;
import io.tideline.source.request.Request;
import io.tideline.tikv.TikvException;
import io.tideline.tikv.Tso;
import io.tideline.tikv.cluster.TikvCluster;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;

/** {@code update}. */
final class Update {
  private Update() {}

  static void run(Invocation invocation) throws IOException, InterruptedException {
    String id = JobArguments.feedId(invocation.given);
    FeedRecord record =
        invocation.given.has(Flag.PD) ? invocation.recordIfAny(id) : invocation.record(id);
    if (record == null) {
      FeedStatus status = Observer.of(invocation, id);
      status.require(LifecycleCommand.UPDATE);
      LiveUpdate.withoutRecord(invocation, status);
    } else {
      update(invocation, record);
    }
  }

  private static void update(Invocation invocation, FeedRecord record)
      throws IOException, InterruptedException {
    FeedSettings whole = SettingsEditor.apply(record.settings(), invocation);
    FeedSettings next = SettingsEditor.masked(whole);
    Destination was = FeedOutput.of(record.settings().asGiven()).destination();
    Destination will = FeedOutput.of(next.asGiven()).destination();
    if (!will.name().equals(was.name())) {
      throw Exit.BAD_INPUT.because(
          "Feed %s writes to %s, and its state fits no other kind of destination. Create a new feed."
              .formatted(record.id(), was.name()));
    }
    String refusal = was.refusalOfChangeTo(will);
    if (refusal != null) {
      throw Exit.BAD_INPUT.because(refusal);
    }
    FeedStatus status = Observer.of(invocation, record);
    status.require(LifecycleCommand.UPDATE);
    if (invocation.given.has(Flag.TARGET_TS)) {
      whole = withTarget(whole, status);
      next = SettingsEditor.masked(whole);
    }
    Map<String, String> changes = changes(describe(record.settings()), describe(next));
    List<String> lines = List.copyOf(changes.values());
    boolean runs = status.state().isActive();
    boolean restarts = runs && !LiveUpdate.covers(changes.keySet());
    if (restarts) {
      SettingsEditor.requireSecrets(next, invocation.given);
    }
    boolean mayLeak = invocation.given.has(Flag.CONFIG) && reviewRules(next, invocation);
    if (!changes.isEmpty()) {
      lines.forEach(invocation.terminal::progress);
      if (runs && !restarts) {
        LiveUpdate.review(invocation, record.settings(), next);
      }
      invocation.confirm(
          (mayLeak ? RuleReview.MAY_LEAK + " " : "")
              + (restarts ? "That takes a restart, during which no table flows. " : "")
              + "Change feed %s so?".formatted(record.id()));
    }
    if (runs && !restarts && !changes.isEmpty()) {
      Requests requests = new Requests(invocation, status, invocation.cluster(next.asGiven()));
      List<Request.Ask> asks = LiveUpdate.asks(JobArguments.config(next.asGiven()));
      invocation.store().write(record.with(next), () -> requests.submit(asks));
      LiveUpdate.report(invocation, record.id(), lines, requests.awaitPlaced());
      return;
    }
    String outcome = "Updated feed %s. The changes take effect when it is resumed.";
    if (restarts) {
      restart(invocation, record, whole);
      outcome = "Updated feed %s, and restarted it.";
    } else {
      invocation.store().write(record.with(next));
    }
    invocation.report(
        (changes.isEmpty() ? "Feed %s has these settings already." : outcome)
            .formatted(record.id()),
        Map.of("id", record.id(), "changes", lines));
  }

  /** If the new job fails to start, the feed stays stopped with the new settings. */
  private static void restart(Invocation invocation, FeedRecord record, FeedSettings whole)
      throws IOException, InterruptedException {
    FeedRecord paused = Pause.pause(invocation, record).record();
    invocation.terminal.progress(
        "Paused feed %s. Resuming it with the new settings.".formatted(record.id()));
    Resume.with(
        invocation, invocation.store().write(paused.with(SettingsEditor.masked(whole))), whole);
  }

  /** Returns whether an exclusion keeps nothing out. An outage of TiDB does not stop an update. */
  private static boolean reviewRules(FeedSettings settings, Invocation invocation) {
    try {
      TikvCluster cluster = invocation.cluster(settings.asGiven());
      FeedConfig config = JobArguments.config(invocation.given);
      long now = cluster.pd().timestamp();
      // The feed may be far behind, with tables that are not yet as they are now.
      ExpressionReview expressions = ExpressionReview.of(config, cluster, now);
      expressions.errors().forEach(invocation.terminal::warn);
      expressions.warnings().forEach(invocation.terminal::warn);
      RuleReview review = RuleReview.of(config, cluster, now);
      review.warnings().forEach(invocation.terminal::warn);
      return !review.leaks().isEmpty();
    } catch (TikvException e) {
      invocation.terminal.warn("The rules were not held against the tables. " + e.getMessage());
      return false;
    }
  }

  private static FeedSettings withTarget(FeedSettings settings, FeedStatus status) {
    ParsedFlags flags = settings.asGiven();
    long target = Long.parseLong(flags.required(Flag.TARGET_TS));
    if (target != 0 && target < status.checkpointTs()) {
      throw Exit.BAD_INPUT.because(
          "--target-ts %s is before the feed's checkpoint, %s. Give a later one, or 0 for none."
              .formatted(Tso.describe(target), Tso.describe(status.checkpointTs())));
    }
    // A snapshot that is given an end of its own goes on with the changes.
    return flags.required(Flag.STARTUP).equals("snapshot")
        ? SettingsEditor.with(settings, Flag.STARTUP, List.of("initial"))
        : settings;
  }

  private static Map<String, String> describe(FeedSettings settings) {
    ParsedFlags flags = settings.asGiven();
    Map<String, String> all = new TreeMap<>(FeedOutput.of(flags).effectiveSettings());
    settings.flags().forEach((flag, values) -> all.put(flag, String.join(",", values)));
    settings.flink().forEach((key, value) -> all.put("-D" + key, value));
    return all;
  }

  /** By key, a line for each. */
  private static Map<String, String> changes(
      Map<String, String> before, Map<String, String> after) {
    TreeSet<String> keys = new TreeSet<>(before.keySet());
    keys.addAll(after.keySet());
    Map<String, String> changes = new TreeMap<>();
    for (String key : keys) {
      String was = before.getOrDefault(key, "unset");
      String will = after.getOrDefault(key, "unset");
      if (!was.equals(will)) {
        changes.put(key, "%s: %s -> %s".formatted(key, was, will));
      }
    }
    return changes;
  }
}
