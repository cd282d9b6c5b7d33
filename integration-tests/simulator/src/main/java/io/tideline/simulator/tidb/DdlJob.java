package io.tideline.simulator.tidb;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tideline.ledger.CommittedDdl;
import io.tideline.simulator.encoding.Keys;
import io.tideline.simulator.mvcc.Mutation;
import io.tideline.simulator.tidb.Job.Status;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A DDL job that is queued and runs only when told to. Each step is one transaction, so a test can
 * write rows, restart a client or run other tables' jobs in between.
 */
public final class DdlJob {
  private final JobTables tables;
  private final Catalog catalog;
  private final Job job;
  private final boolean queued;
  private final ObjectNode identity;
  private final Map<Table, TableInfo> originals = new LinkedHashMap<>();
  private Status status = Status.QUEUEING;
  private State schemaState = State.NONE;
  private ObjectNode result;
  private long reservedVersion;
  private long effectiveTs;

  /** TiDB clears this in the very commit that makes a compound change visible. */
  private boolean revertible = true;

  private long lastStepTs;

  DdlJob(JobTables tables, Job job, boolean queued) {
    this.tables = tables;
    this.catalog = tables.catalog;
    this.job = job;
    this.queued = queued;
    this.identity =
        job.identity(tables.jobVersion).put("start_ts", catalog.simulation.oracle().next());
    this.result = job.result(false, 0, 0);
  }

  /** The table that the job creates or changes; the first, if there are several. */
  public Table table() {
    return job.tables.get(0);
  }

  public List<Table> tables() {
    return job.tables;
  }

  /** Whether no step is left. */
  public boolean isDone() {
    synchronized (catalog.simulation) {
      return job.steps.isEmpty();
    }
  }

  /** The commit ts of the latest step: F, once the job is done. */
  public long lastStepTs() {
    synchronized (catalog.simulation) {
      return lastStepTs;
    }
  }

  /** Runs the next step and returns its commit ts. */
  public long step() {
    return run(null, true);
  }

  /** Runs the next step, and commits a transaction at exactly the same ts, as coming before it. */
  public long stepWith(Transaction sameTs) {
    return run(sameTs, true);
  }

  /** Commits only the next step's primary, leaving locks on the catalog and the job's row. */
  public long stepLeavingLocks() {
    return run(null, false);
  }

  /** Raises the schema version for the next step now, so that other jobs can overtake it. */
  public DdlJob reserveVersion() {
    synchronized (catalog.simulation) {
      reservedVersion = catalog.nextSchemaVersion();
      return this;
    }
  }

  /** Runs up to the step at which the statement takes effect, and returns that step's ts. */
  public long stepUntilEffective() {
    while (effectiveTs == 0) {
      step();
    }
    return effectiveTs;
  }

  /** Runs up to the first step that leaves a schema state, by TiDB's number, and returns its ts. */
  public long stepUntilState(int state) {
    synchronized (catalog.simulation) {
      if (job.steps.stream().noneMatch(step -> step.state().code == state)) {
        throw new IllegalArgumentException("No remaining step of the job leads to state " + state);
      }
      do {
        step();
      } while (schemaState.code != state);
      return lastStepTs;
    }
  }

  /** Runs the remaining steps, moves the job to history, and returns the ts it took effect at. */
  public long finish() {
    while (!isDone()) {
      step();
    }
    synchronized (catalog.simulation) {
      if (status == Status.DONE) {
        retire(Status.SYNCED);
      }
      return effectiveTs;
    }
  }

  /** Cancels a job that has not taken effect. One that has begun is rolled back in two steps. */
  public void cancel() {
    synchronized (catalog.simulation) {
      if (effectiveTs != 0 || job.steps.isEmpty() || schemaState == State.PUBLIC) {
        throw new IllegalStateException("The job can no longer be cancelled");
      }
      job.steps.clear();
      if (status == Status.QUEUEING) {
        retire(Status.CANCELLED);
        return;
      }
      identity
          .putObject("err")
          .put("class", 2)
          .put("code", 8214)
          .put("message", "Cancelled DDL job");
      status = Status.ROLLING_BACK;
      if (job.beginRollback == null) {
        Transaction marking = new Transaction(catalog);
        record(marking);
        marking.commit();
      } else {
        job.step(State.WRITE_REORGANIZATION, job.beginRollback);
      }
      job.step(State.NONE, () -> originals.forEach(DdlJob::restore));
      while (!isDone()) {
        step();
      }
      retire(Status.ROLLBACK_DONE);
    }
  }

  ObjectNode json() {
    ObjectNode json =
        identity.deepCopy().put("state", status.code).put("schema_state", schemaState.code);
    if (job.type == Action.FLASHBACK_DATABASE && schemaState != State.PUBLIC) {
      json.put("schema_id", 0);
    }
    if (!job.subJobTypes.isEmpty()) {
      Json.set(
          json.putObject("multi_schema_info").put("revertible", revertible),
          "sub_jobs",
          job.subJobTypes.stream()
              .map(type -> Json.object().put("type", type).put("state", status.code))
              .toList());
    }
    return json.set("binlog", result.deepCopy());
  }

  private long run(@Nullable Transaction sameTs, boolean commitSecondaries) {
    synchronized (catalog.simulation) {
      Job.Step step = job.steps.poll();
      if (step == null) {
        throw new IllegalStateException("The job has no step left");
      }
      boolean raisesVersion = step.raisesVersion() && !job.noOp;
      long version =
          !raisesVersion ? 0 : reservedVersion != 0 ? reservedVersion : catalog.nextSchemaVersion();
      reservedVersion = 0;
      job.tables.forEach(table -> originals.putIfAbsent(table, table.info));
      Transaction meta = new Transaction(catalog);
      long sharedTs = sameTs == null ? 0 : sameTs.commit();
      step.change().run();
      if (raisesVersion) {
        meta.committer.write(
            Keys.metaString("Diff:" + version), Mutation.put(Json.bytes(job.diff(version))));
      }
      List<Table> changed = List.copyOf(catalog.changedTables);
      catalog.flush(meta.committer);
      advance(step, version, meta.startTs());
      record(meta);
      if (sharedTs != 0) {
        meta.prewrite().committer.decide(sharedTs);
      }
      lastStepTs = commitSecondaries ? meta.commit() : meta.commitPrimary();
      catalog.record(changed, lastStepTs);
      if (effectiveTs == 0 && (step.visible() || status == Status.DONE)) {
        takeEffect();
      }
      return lastStepTs;
    }
  }

  private void advance(Job.Step step, long version, long startTs) {
    if (status == Status.ROLLING_BACK) {
      status = job.steps.isEmpty() ? Status.ROLLBACK_DONE : status;
    } else {
      status = job.steps.isEmpty() ? Status.DONE : Status.RUNNING;
    }
    schemaState = step.state();
    revertible &= !step.visible();
    result = job.result(status == Status.DONE, version, startTs);
  }

  private void record(Transaction transaction) {
    if (queued) {
      transaction.update(
          tables.queue, job.id, Map.of("job_meta", json().toString(), "processing", 1));
    } else {
      tables.writeHistory(transaction, job, json().put("state", Status.SYNCED.code));
    }
  }

  private void takeEffect() {
    effectiveTs = lastStepTs;
    if (job.noOp) {
      return;
    }
    if (job.tables.isEmpty()) {
      catalog.ledger.add(
          new CommittedDdl(job.database.name, "", effectiveTs, job.statements.get(0)));
    }
    for (TableInfo former : job.formerly) {
      catalog.ledger.add(
          new CommittedDdl(former.database.name, former.name, effectiveTs, job.statements.get(0)));
    }
    for (int i = 0; i < job.tables.size(); i++) {
      Table table = job.tables.get(i);
      String sql = job.statements.get(Math.min(i, job.statements.size() - 1));
      catalog.ledger.add(new CommittedDdl(table.database(), table.name(), effectiveTs, sql));
    }
  }

  private void retire(Status outcome) {
    status = outcome;
    Transaction transaction = new Transaction(catalog).delete(tables.queue, job.id);
    tables.writeHistory(transaction, job, json());
    transaction.commit();
  }

  /** Column and index ids are never used again. */
  private static void restore(Table table, TableInfo original) {
    TableInfo restored = original.copy();
    restored.maxColumnId = table.info.maxColumnId;
    restored.maxIndexId = table.info.maxIndexId;
    table.replace(restored);
  }
}
