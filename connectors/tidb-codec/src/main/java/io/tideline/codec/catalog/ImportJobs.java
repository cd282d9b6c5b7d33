package io.tideline.codec.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.codec.key.RecordKeys;
import io.tideline.codec.row.Row;
import io.tideline.codec.row.RowDecoder;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.TableInfo;
import io.tideline.codec.schema.TableName;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The table in which TiDB tracks each IMPORT INTO from files. Immutable. */
public final class ImportJobs {
  /**
   * @param ended also if it failed or was cancelled, which leaves what it had ingested
   */
  public record Job(long tableId, boolean ended) {}

  static final TableName TABLE = new TableName("mysql", "tidb_import_jobs");

  private static final Set<String> ENDED = Set.of("finished", "failed", "cancelled");

  private final TableInfo table;

  ImportJobs(TableInfo table) {
    this.table = table;
  }

  public long id() {
    return table.id();
  }

  public Job decode(byte[] key, byte[] value) {
    List<String> columns = table.rowColumns().stream().map(ColumnInfo::name).toList();
    Row row = new RowDecoder(table).decode(key, value);
    int status = columns.indexOf("status");
    return new Job(
        row.getLong(columns.indexOf("table_id")),
        ENDED.contains(
            new String(row.array(status), row.offset(status), row.length(status), UTF_8)));
  }

  /** The ids of the tables whose import ends with these writes. */
  Set<Long> endedBy(List<Catalog.Write> writes) {
    Set<Long> tables = new HashSet<>();
    for (Catalog.Write write : writes) {
      if (write.value() != null && RecordKeys.isRowOf(id(), write.key())) {
        Job job = decode(write.key(), write.value());
        if (job.ended()) {
          tables.add(job.tableId());
        }
      }
    }
    return tables;
  }
}
