package io.tideline.source.enumerator;

import io.tideline.codec.catalog.TableDefinition;
import io.tideline.source.split.Need;
import io.tideline.source.split.SnapshotId;
import io.tideline.source.transport.Messages;
import io.tideline.tikv.KeyRange;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.flink.api.connector.source.SourceEvent;

/**
 * Connects the slices and turns of one start of the readers to the catalog and to PD. Runs on
 * Flink's coordinator thread.
 */
final class Loading implements Snapshots.Host {
  /** What it needs of the enumerator. */
  interface Context {
    long schemaResolvedTs();

    /** Runs work on the coordinator thread, unless the readers restart first. */
    void resume(Loading asker, Runnable work);

    void onStep();
  }

  final Snapshots snapshots;

  private final Context context;
  private final SchemaLog schemas;
  private final SchemaFollower follower;
  private final Turns turns;
  private final long endTs;

  Loading(
      Context context,
      Readers readers,
      SchemaLog schemas,
      SchemaFollower follower,
      long rate,
      Duration slice,
      long endTs) {
    this.context = context;
    this.schemas = schemas;
    this.follower = follower;
    this.endTs = endTs;
    snapshots = new Snapshots(readers, this, rate, slice, endTs, InstantSource.system());
    turns = new Turns(readers);
  }

  void onEvent(int subtask, SourceEvent event) {
    if (event instanceof Messages.Needs sent) {
      for (Need need : sent.needs()) {
        snapshots.onNeed(need);
        turns.onNeed(need, schemas);
      }
      grantTurns();
    } else if (event instanceof Messages.GivenBack given) {
      snapshots.onGivenBack(subtask, given);
    } else if (event instanceof Messages.ReaderCheckpointed report) {
      snapshots.onReport(subtask, report);
      if (subtask == 0) {
        grantTurns();
      }
    }
  }

  @Override
  public TableDefinition definitionOf(SnapshotId id) {
    return Objects.requireNonNull(schemas.definitionAt(id.name(), id.point().completeThrough()));
  }

  /** A change at the slice's own ts may move the rows, and leaves no room for another before it. */
  @Override
  public boolean mayEndEarly(SnapshotId id) {
    return id.ts() < endTs
        && id.ts() <= context.schemaResolvedTs()
        && schemas.changedAt(id.name(), id.ts()) < id.ts();
  }

  @Override
  public void findRegions(TableDefinition table, Consumer<List<KeyRange>> answer) {
    follower.findRegions(table, regions -> context.resume(this, () -> answer.accept(regions)));
  }

  @Override
  public void onStep() {
    context.onStep();
  }

  private void grantTurns() {
    if (snapshots.hasRoom() && turns.beginAsking()) {
      follower.findTimes(
          (now, confirmed) ->
              context.resume(
                  this, () -> turns.grant(Math.max(now, context.schemaResolvedTs()), confirmed)));
    }
  }
}
