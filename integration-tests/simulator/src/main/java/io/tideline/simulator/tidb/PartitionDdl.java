package io.tideline.simulator.tidb;

import static java.util.stream.Collectors.joining;

import io.tideline.simulator.tidb.Layout.Partition;
import io.tideline.simulator.types.Column;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * DDL on a table's range partitions, in the steps of TiDB 8.5. Partitions are named after their
 * bounds: p100, pmax. States are given by number, as {@link DdlJob#stepUntilState} takes them.
 */
public final class PartitionDdl {
  private final Table table;
  private final Catalog catalog;
  private final TableDdl ddl;

  PartitionDdl(Table table) {
    this.table = table;
    this.catalog = table.catalog;
    this.ddl = table.ddl();
  }

  /** States 6 and 5. The new ids join at the last step. */
  public DdlJob add(long... lessThan) {
    synchronized (catalog.simulation) {
      List<Partition> present = partitioned().partitions();
      List<Partition> added = TableSpec.partitions(lessThan, catalog::nextId);
      if (added.stream().anyMatch(one -> one.bound() <= present.get(present.size() - 1).bound())) {
        throw new IllegalArgumentException("A new partition must lie above all others");
      }
      Layout after = partitioned().replacing(List.of(), added);
      return submit(
          Action.ADD_PARTITION,
          "ADD PARTITION " + TableSpec.partitionsSql(added),
          job -> {
            step(job, State.REPLICA_ONLY, info -> list(info, "adding_definitions", added));
            lastStep(job, State.PUBLIC, info -> info.layout = after);
          });
    }
  }

  /** States 2, 1 (takes effect: the ids leave), 4, done. */
  public DdlJob drop(String... names) {
    List<Partition> dropped = named(names);
    Layout after = partitioned().replacing(dropped, List.of());
    return submit(
        Action.DROP_PARTITION,
        "DROP PARTITION " + quoted(dropped),
        job -> {
          step(job, State.WRITE_ONLY, info -> list(info, "dropping_definitions", dropped));
          retire(job, dropped, after);
        });
  }

  /** States 2, 1 (takes effect: new ids take the writes), 4, done. */
  public DdlJob truncate(String... names) {
    List<Partition> old = named(names);
    return submit(
        Action.TRUNCATE_PARTITION,
        "TRUNCATE PARTITION " + quoted(old),
        job -> {
          List<Partition> fresh = renumbered(old);
          List<Long> ids = fresh.stream().map(Partition::id).toList();
          step(job, State.WRITE_ONLY, info -> info.partitionOptions.put("new_partition_ids", ids));
          retire(job, old, partitioned().replacing(old, fresh));
        });
  }

  /** As TiDB 7.5 and 8.1 truncate partitions. */
  public DdlJob truncateInOneStep(String... names) {
    List<Partition> old = named(names);
    return submit(
        Action.TRUNCATE_PARTITION,
        "TRUNCATE PARTITION " + quoted(old),
        job -> {
          Layout after = partitioned().replacing(old, renumbered(old));
          lastStep(job, State.NONE, info -> info.layout = after);
        });
  }

  /** State 2, done. The two ids swap owners at the last step, and no row is written. */
  public DdlJob exchange(String name, Table plain) {
    synchronized (catalog.simulation) {
      return catalog.jobs.submit(Exchange.plan(table, partitioned().partition(name), plain));
    }
  }

  /**
   * States 1, 2, 3, 3 again (the backfill), 4 (the ids swap), 5, done (takes effect). It can be
   * cancelled up to state 4.
   */
  public DdlJob reorganize(List<String> names, long... lessThan) {
    synchronized (catalog.simulation) {
      List<Partition> old = named(names.toArray(String[]::new));
      List<Partition> fresh = TableSpec.partitions(lessThan, catalog::nextId);
      Layout before = partitioned();
      Layout after = before.replacing(old, fresh);
      if (!rangeOf(old, before).equals(rangeOf(fresh, after))) {
        throw new IllegalArgumentException("The new partitions must cover the range of the old");
      }
      return submit(
          Action.REORGANIZE_PARTITION,
          "REORGANIZE PARTITION " + quoted(old) + " INTO " + TableSpec.partitionsSql(fresh),
          job -> Reorganization.plan(job, table, before, after, 0));
    }
  }

  /** Has the steps of {@link #reorganize}; the last also gives the table a new id. */
  public DdlJob partitionByRange(String column, long... lessThan) {
    synchronized (catalog.simulation) {
      Layout before =
          table.info.layout.isPartitioned()
              ? table.info.layout
              : whole(table.id(), Layout.BEFORE_PARTITIONING);
      List<Partition> fresh = TableSpec.partitions(lessThan, catalog::nextId);
      Layout after = new Layout(table.info.column(column).id(), fresh);
      return submit(
          Action.PARTITION_BY,
          TableSpec.partitionBySql(column, fresh),
          job -> Reorganization.plan(job, table, before, after, catalog.nextId()));
    }
  }

  /** Has the steps of {@link #reorganize}; the last also gives the table a new id. */
  public DdlJob removePartitioning() {
    Layout before = partitioned();
    return submit(
        Action.REMOVE_PARTITIONING,
        "REMOVE PARTITIONING",
        job -> {
          long id = catalog.nextId();
          Reorganization.plan(job, table, before, whole(id, Layout.AFTER_PARTITIONING), id);
        });
  }

  /** A step in the middle of a job, whose state the partition info shows. */
  static void step(Job job, State state, Consumer<TableInfo> change) {
    job.step(state, marking(job, state, change));
  }

  static void lastStep(Job job, State state, Consumer<TableInfo> change) {
    job.step(
        state,
        () -> job.tables.get(0).change(change.andThen(info -> info.partitionOptions.clear())));
  }

  static Runnable marking(Job job, State state, Consumer<TableInfo> change) {
    Map<String, Object> marks = Map.of("ddl_state", state.code, "ddl_action", job.type);
    return () ->
        job.tables.get(0).change(change.andThen(info -> info.partitionOptions.putAll(marks)));
  }

  static void list(TableInfo info, String field, List<Partition> partitions) {
    info.partitionOptions.put(field, CatalogJson.partitions(partitions));
  }

  private static void retire(Job job, List<Partition> leaving, Layout after) {
    job.visibleStep(
        State.DELETE_ONLY,
        marking(
            job,
            State.DELETE_ONLY,
            info -> {
              list(info, "dropping_definitions", leaving);
              info.layout = after;
            }));
    step(job, State.DELETE_REORGANIZATION, info -> {});
    lastStep(job, State.NONE, info -> {});
  }

  /** The bound below and the last bound of partitions that are neighbours. */
  private static List<Long> rangeOf(List<Partition> run, Layout layout) {
    int at = Collections.indexOfSubList(layout.partitions(), run);
    if (run.isEmpty() || at < 0) {
      throw new IllegalArgumentException("Give partitions that are neighbours, in their order");
    }
    long below = at == 0 ? Long.MIN_VALUE : layout.partitions().get(at - 1).bound();
    return List.of(below, run.get(run.size() - 1).bound());
  }

  private static Layout whole(long id, String name) {
    return new Layout(0, List.of(new Partition(id, name, TableSpec.MAXVALUE)));
  }

  private static String quoted(List<Partition> partitions) {
    return partitions.stream().map(one -> Column.quote(one.name())).collect(joining(", "));
  }

  private List<Partition> renumbered(List<Partition> old) {
    return old.stream()
        .map(one -> new Partition(catalog.nextId(), one.name(), one.bound()))
        .toList();
  }

  private List<Partition> named(String... names) {
    return Stream.of(names).map(partitioned()::partition).toList();
  }

  private Layout partitioned() {
    if (!table.info.layout.isPartitioned()) {
      throw new IllegalArgumentException(table + " has no partitions");
    }
    return table.info.layout;
  }

  private DdlJob submit(int action, String clause, Consumer<Job> plan) {
    return ddl.submit(action, ddl.alterSql(clause), plan);
  }
}
