package io.tideline.simulator.tidb;

import io.tideline.simulator.tidb.Layout.Partition;
import io.tideline.simulator.types.Column;
import java.util.List;

/** Plans EXCHANGE PARTITION. The job is about the plain table, but carries the partitioned one. */
final class Exchange {
  private static final String MARK = "exchange_partition_info";

  private Exchange() {}

  static Job plan(Table partitioned, Partition partition, Table plain) {
    Catalog catalog = plain.catalog;
    checkFits(partitioned.info, partition, plain);
    String clause =
        "EXCHANGE PARTITION "
            + Column.quote(partition.name())
            + " WITH TABLE "
            + plain.info.sqlName();
    Job job =
        new Job(
            catalog,
            Action.EXCHANGE_PARTITION,
            plain.info.database,
            List.of(plain, partitioned),
            partitioned.ddl().alterSql(clause));
    long schemaId = partitioned.info.database.id;
    job.results = List.of(partitioned);
    job.argumentsV1 = List.of(partition.id(), schemaId, partitioned.id(), partition.name(), true);
    job.argumentsV2 =
        Json.object()
            .put("partition_id", partition.id())
            .put("pt_schema_id", schemaId)
            .put("pt_table_id", partitioned.id())
            .put("partition_name", partition.name())
            .put("with_validation", true);
    Object mark =
        Json.object()
            .put("exchange_partition_id", partitioned.id())
            .put("exchange_partition_def_id", partition.id());
    return job.step(State.WRITE_ONLY, () -> plain.change(info -> info.options.put(MARK, mark)))
        .step(State.NONE, () -> swap(partitioned, partition, plain));
  }

  private static void checkFits(TableInfo partitioned, Partition partition, Table plain) {
    TableInfo other = plain.info;
    if (other.state != State.PUBLIC
        || other.layout.isPartitioned()
        || other.handle != partitioned.handle
        || !other.columns.equals(partitioned.columns)) {
      throw new IllegalArgumentException(
          plain + " must be an unpartitioned table with the columns and key of the other");
    }
    if (plain.catalog.rows(other.id).values().stream()
        .anyMatch(row -> partitioned.layout.route(row) != partition.id())) {
      throw new IllegalArgumentException(plain + " has a row that belongs in another partition");
    }
  }

  private static void swap(Table partitioned, Partition partition, Table plain) {
    Partition incoming = new Partition(plain.id(), partition.name(), partition.bound());
    partitioned.change(
        info -> info.layout = info.layout.replacing(List.of(partition), List.of(incoming)));
    plain.change(
        info -> {
          info.id = partition.id();
          info.layout = Layout.plain(info.id);
          info.options.remove(MARK);
        });
    plain.lastRowId = Math.max(plain.lastRowId, partitioned.lastRowId);
    partitioned.lastRowId = plain.lastRowId;
  }
}
