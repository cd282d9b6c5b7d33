package io.tideline.job.cli;

import io.tideline.job.cli.flink.FlinkJob;
import io.tideline.job.cli.records.FeedRecord;
import io.tideline.job.cli.records.FeedSettings;
import io.tideline.job.cli.records.Run;
import io.tideline.job.cli.records.RunFiles;
import io.tideline.job.cli.terminal.Exit;
import io.tideline.job.config.Flag;
import io.tideline.job.config.JobArguments;
import io.tideline.job.config.ParsedFlags;
import io.tideline.job.config.ReadRangeFlags;
import io.tideline.job.config.Repairs;
import io.tideline.job.journal.BegunTables;
import io.tideline.job.journal.RunJournal;
import io.tideline.source.gc.FeedEntry;
import io.tideline.source.lifecycle.FeedState;
import io.tideline.source.settings.ReadRange;
import io.tideline.tikv.TikvException;
import io.tideline.tikv.Tso;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code resume}. */
final class Resume {
  /**
   * Where a run begins: in a checkpoint or savepoint, or else at a timestamp.
   *
   * @param begunTables those that {@code startup} does not apply to, as their rows were sent before
   */
  private record Origin(
      @Nullable String state,
      long startTs,
      String startup,
      List<String> owedResnapshots,
      @Nullable List<String> begunTables) {
    Origin(@Nullable String state, long startTs, String startup) {
      this(state, startTs, startup, List.of(), null);
    }
  }

  private final Invocation invocation;
  private final ParsedFlags given;

  private Resume(Invocation invocation) {
    this.invocation = invocation;
    given = invocation.given;
  }

  static void run(Invocation invocation) throws IOException, InterruptedException {
    Resume resume = new Resume(invocation);
    resume.checkFlags();
    FeedRecord record =
        resume.resume(
            invocation.record(JobArguments.feedId(invocation.given)),
            stored -> SettingsEditor.unmasked(stored, invocation));
    Run run = record.run();
    invocation.report(
        "Resumed feed %s from %s."
            .formatted(
                record.id(),
                Objects.requireNonNullElse(run.restoredFrom(), Tso.describe(run.startTs()))),
        Map.of("id", record.id(), "job_id", run.jobId()));
  }

  private void checkFlags() {
    Repairs.parse(given);
    boolean overwrites = ReadRangeFlags.parse(given).overwrites();
    if (overwrites && given.has(Flag.FROM_SAVEPOINT)) {
      throw Exit.BAD_INPUT.because("Give --overwrite-checkpoint-ts or --from-savepoint, not both.");
    }
    if (given.has(Flag.STARTUP)
        && (!overwrites || ReadRangeFlags.parse(given).startup() == ReadRange.Startup.SNAPSHOT)) {
      throw Exit.BAD_INPUT.because(
          "On resume, --startup is initial or latest, and goes with --overwrite-checkpoint-ts.");
    }
  }

  /**
   * @param whole the record's settings with their literal secrets
   */
  static void with(Invocation invocation, FeedRecord record, FeedSettings whole)
      throws IOException, InterruptedException {
    new Resume(invocation).resume(record, stored -> whole);
  }

  private FeedRecord resume(FeedRecord stored, UnaryOperator<FeedSettings> withSecrets)
      throws IOException, InterruptedException {
    FeedRecord record = stored;
    Run cutShort = null;
    if (record.previous() != null
        && !record.run().checkpointed()
        && !record.run().pausing()
        && !record.removing()) {
      Starter earlier = new Starter(invocation, record);
      FlinkJob.Phase phase = invocation.jobOf(record).phase();
      if (phase.isActive()) {
        invocation.terminal.warn(
            "An earlier resume is under way. Waiting for that one, with the flags that it had.");
        earlier.awaitCheckpoint();
        return record;
      }
      if (!earlier.tookEffect() && !wasStoppedWithState(record)) {
        invocation.terminal.warn(
            "An earlier resume did not get going, so its flags no longer count.");
        cutShort = phase == FlinkJob.Phase.UNKNOWN ? record.run() : null;
        record = Objects.requireNonNull(earlier.undo());
      }
    }
    FeedStatus status = Observer.of(invocation, record);
    status.require(LifecycleCommand.RESUME);
    FeedSettings settings = withSecrets.apply(record.settings());
    ParsedFlags flags = settings.asGiven();
    settings =
        SettingsEditor.with(
            settings, Flag.SKIP_TXN, union(flags.all(Flag.SKIP_TXN), given.all(Flag.SKIP_TXN)));
    if (given.has(Flag.OVERWRITE_CHECKPOINT_TS)
        && flags.required(Flag.STARTUP).equals("snapshot")) {
      // This run has no end, and a restore of it must not find one.
      settings = SettingsEditor.with(settings, Flag.STARTUP, List.of("initial"));
    }
    long now = now(flags, record.run());
    Origin origin = origin(record, status, now);
    List<String> resnapshots = union(origin.owedResnapshots, given.all(Flag.RESNAPSHOT));
    Run run =
        new Run(
            now,
            Run.newJobId(),
            origin.state,
            origin.startTs,
            origin.startup,
            resnapshots,
            false,
            false);
    if (cutShort != null && cutShort.mayBeOnItsWayAt(now) && cutShort.beginsLike(run)) {
      run = cutShort;
    }
    if (origin.begunTables != null) {
      BegunTables.AT_START.write(
          invocation.store().filesOf(record.id(), run).journal(), origin.begunTables);
    }
    FeedRecord next = record.with(SettingsEditor.masked(settings)).with(run, record.run());
    next =
        invocation.store().write(invocation.hasFlink() ? next.on(invocation.flink().url()) : next);
    // After a restore, --startup still decides whether added tables' rows are sent.
    String startup = origin.state == null ? origin.startup : flags.required(Flag.STARTUP);
    new Starter(invocation, next)
        .start(
            settings,
            Map.of(
                Flag.STARTUP,
                List.of(startup),
                Flag.OVERWRITE_CHECKPOINT_TS,
                List.of(Long.toString(run.startTs()))));
    return next;
  }

  private Origin origin(FeedRecord record, FeedStatus status, long now)
      throws IOException, InterruptedException {
    Run last = record.run();
    ParsedFlags settings = record.settings().asGiven();
    if (given.has(Flag.OVERWRITE_CHECKPOINT_TS)) {
      ReadRange extent =
          ReadRangeFlags.parse(given)
              .resolve(now, JobArguments.config(settings).decoding().zone(), false);
      invocation.confirm(
          "Feed %s will go on from %s instead of its checkpoint, which skips or repeats changes. Go on?"
              .formatted(record.id(), Tso.describe(extent.startTs())));
      return new Origin(null, extent.startTs(), extent.startup().name().toLowerCase(Locale.ROOT));
    }
    if (given.has(Flag.FROM_SAVEPOINT)) {
      invocation.confirm(
          "Feed %s has come to %s. It will send again whatever lies between that savepoint and there. Go on?"
              .formatted(
                  record.id(),
                  status.checkpointTs() == 0
                      ? "its last checkpoint"
                      : Tso.describe(status.checkpointTs())));
      return new Origin(given.required(Flag.FROM_SAVEPOINT), last.startTs(), last.startup());
    }
    if (status.entry() != null
        && status.entry().kind() == FeedEntry.Kind.POSITION
        && status.entry().epoch() > last.epoch()) {
      throw Exit.REFUSED.because(
          "A job submitted with Flink's own tools has taken feed %s over. Stop it with a savepoint, and resume with --from-savepoint."
              .formatted(record.id()));
    }
    if (status.state() == FeedState.FINISHED) {
      long target = Long.parseLong(settings.text(Flag.TARGET_TS, "0"));
      if (settings.required(Flag.STARTUP).equals("snapshot")
          || (target != 0 && target <= status.checkpointTs())) {
        throw Exit.REFUSED.because(
            "Feed %s has sent all that it was asked for. Give it a later end, or none, with tideline update --target-ts; then resume it."
                .formatted(record.id()));
      }
      return afterTheEnd(record, status.checkpointTs());
    }
    String state =
        status.savepoint() != null
            ? status.savepoint()
            : invocation.store().filesOf(record.id(), last).newestState();
    if (state != null) {
      return new Origin(state, last.startTs(), last.startup());
    }
    if (last.checkpointed() || invocation.store().filesOf(record.id(), last).hadCheckpoints()) {
      throw Exit.REFUSED.because(
          "No checkpoint or savepoint of feed %s is left in %s. If it was stopped with Flink's own tools, give that savepoint as --from-savepoint; else use --overwrite-checkpoint-ts."
              .formatted(record.id(), invocation.store().location()));
    }
    return new Origin(
        last.restoredFrom(),
        last.startTs(),
        last.startup(),
        last.resnapshots(),
        BegunTables.AT_START.read(invocation.store().journalOf(record)));
  }

  /** As after a restore, a table that the filter has gained gets its existing rows. */
  private Origin afterTheEnd(FeedRecord record, long end) throws IOException, InterruptedException {
    if (record.settings().asGiven().required(Flag.STARTUP).equals("latest")) {
      return new Origin(null, end, "latest");
    }
    List<String> begun = BegunTables.AT_END.read(invocation.store().journalOf(record));
    if (begun == null) {
      invocation.terminal.warn(
          "Feed %s finished under a release that kept no list of its tables. If the filter has gained any since, their existing rows are sent only with --resnapshot."
              .formatted(record.id()));
      return new Origin(null, end, "latest");
    }
    // Existing rows stand in for the commits at the start ts; the other tables go on below it.
    return new Origin(null, end + 1, "initial", List.of(), begun);
  }

  /** A checkpoint says what the run owes, even one from before it had read the catalog. */
  private boolean wasStoppedWithState(FeedRecord record) throws IOException, InterruptedException {
    RunFiles files = invocation.store().filesOf(record.id(), record.run());
    return files.newestState() != null && !files.journal().has(RunJournal.Kind.FAILED);
  }

  /** The new epoch: PD's time, or this machine's while PD is down. */
  private long now(ParsedFlags flags, Run last) {
    long now;
    try {
      now = invocation.cluster(flags).pd().timestamp();
    } catch (TikvException e) {
      if (e instanceof TikvException.Permanent || given.has(Flag.OVERWRITE_CHECKPOINT_TS)) {
        throw e;
      }
      now = Tso.of(System.currentTimeMillis(), 0);
    }
    return Math.max(now, last.epoch() + 1);
  }

  private static List<String> union(List<String> first, List<String> second) {
    return Stream.concat(first.stream(), second.stream()).distinct().toList();
  }
}
