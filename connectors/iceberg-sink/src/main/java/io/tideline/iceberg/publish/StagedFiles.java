package io.tideline.iceberg.publish;

import io.tideline.iceberg.backlog.Cursor;
import io.tideline.iceberg.backlog.Entry;
import io.tideline.iceberg.backlog.Extent;
import io.tideline.iceberg.types.RowRecords;
import io.tideline.state.RawRow;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Future;
import org.apache.iceberg.ContentFileParser;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.util.JsonUtil;

/**
 * The data files of existing rows, which wait in the state until their slice has ended.
 *
 * @param files in Iceberg's JSON
 * @param to the number of the first entry that they do not hold
 * @param freed the stored size of the entries that they hold
 */
record StagedFiles(List<String> files, long to, long freed) {

  /** Writes the existing rows at the front of a backlog, in several parts if there are many. */
  static StagedFiles write(
      Context context,
      Table table,
      TableVersion version,
      long snapshotTs,
      Cursor.Pages backlog,
      long from,
      Extent extent)
      throws Exception {
    long count = extent.end() - from;
    long parts =
        Math.max(1, Math.min(Math.min(Round.MOST_PARTS, count), extent.bytes() / Round.PART_BYTES));
    List<Cursor> cursors = new ArrayList<>();
    List<Future<List<String>>> written = new ArrayList<>();
    for (int part = 0; part < parts; part++) {
      Cursor share =
          new Cursor(backlog, from + count * part / parts, from + count * (part + 1) / parts);
      cursors.add(share);
      written.add(
          context.loaders().submit(() -> write(context, table, version, snapshotTs, share)));
    }
    List<String> files = new ArrayList<>();
    for (Future<List<String>> part : written) {
      files.addAll(part.get());
    }
    // A slice's entries are consecutive, so the parts that found some have passed them all.
    return new StagedFiles(
        files,
        cursors.stream()
            .filter(part -> part.passedBytes() > 0)
            .mapToLong(Cursor::number)
            .max()
            .orElse(from),
        cursors.stream().mapToLong(Cursor::passedBytes).sum());
  }

  static List<DataFile> parse(Table table, List<String> files) {
    return files.stream()
        .map(
            json ->
                (DataFile)
                    JsonUtil.parse(json, node -> ContentFileParser.fromJson(node, table.specs())))
        .toList();
  }

  private static List<String> write(
      Context context, Table table, TableVersion version, long snapshotTs, Cursor cursor)
      throws Exception {
    RowRecords records = version.mapping.records(table.schema());
    try (FileSet<DataFile> files = FileSet.ofRows(table, context.memory())) {
      for (;
          cursor.entry() instanceof Entry.Existing entry && entry.snapshotTs() == snapshotTs;
          cursor.pass()) {
        for (RawRow row : entry.rows()) {
          byte[] value = Objects.requireNonNull(row.value());
          Record record = version.convert(row, value, records::record);
          files.write(record, () -> record, value.length);
        }
      }
      return files.finish().stream()
          .map(file -> ContentFileParser.toJson(file, table.spec()))
          .toList();
    }
  }
}
