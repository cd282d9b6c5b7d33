package io.tideline.iceberg.publish;

import io.tideline.codec.schema.TableName;
import io.tideline.iceberg.backlog.Cursor;
import io.tideline.iceberg.types.RowRecords;
import io.tideline.state.RawRow;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;

/** The files that hold a {@link Window}'s changes. */
record NetEffect(List<DataFile> rows, List<DeleteFile> deletes) {
  /**
   * Where a filter leaves changes out, the table may have a row that TiDB had not, or another
   * version of it in another partition.
   */
  static boolean upserts(Context context, TableVersion version) {
    TableName source = version.view.source();
    return context.settings().rules().eventFilters().stream()
        .anyMatch(filter -> filter.matcher().matches(source.database(), source.table()));
  }

  /** Leaves the cursor at the first entry that has a later row. */
  static NetEffect write(
      Context context,
      Table table,
      PartitionSpec deleteSpec,
      TableVersion version,
      Window window,
      Cursor cursor)
      throws Exception {
    boolean upsert = upserts(context, version);
    RowRecords records = version.mapping.records(table.schema());
    try (FileSet<DataFile> rows = FileSet.ofRows(table, context.memory());
        FileSet<DeleteFile> deletes =
            FileSet.ofDeletes(table, deleteSpec, records.keySchema(), context.memory())) {
      window.replay(
          cursor,
          new Window.Effects() {
            @Override
            public void delete(RawRow row) throws IOException {
              delete(row, Objects.requireNonNull(row.oldValue()));
            }

            private void delete(RawRow row, byte[] value) throws IOException {
              deletes.write(
                  version.convert(row, value, records::key),
                  () -> version.convert(row, value, records::record),
                  row.position().bytes().length);
            }

            @Override
            public void add(RawRow row) throws IOException {
              byte[] value = Objects.requireNonNull(row.value());
              Record record = version.convert(row, value, records::record);
              rows.write(record, () -> record, value.length);
              if (upsert) {
                delete(row, value);
              }
            }
          });
      return new NetEffect(rows.finish(), deletes.finish());
    }
  }
}
