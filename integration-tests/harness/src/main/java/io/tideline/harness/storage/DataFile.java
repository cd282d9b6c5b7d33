package io.tideline.harness.storage;

import io.tideline.harness.storage.CsvRecords.Field;
import io.tideline.harness.validate.CanalJson;
import io.tideline.harness.validate.Digests;
import io.tideline.harness.validate.FileCheck;
import io.tideline.harness.validate.LedgerText;
import io.tideline.harness.validate.Message;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the rows of one data file by its schema file. */
final class DataFile {
  private static final Pattern BARE_TYPES =
      Pattern.compile("(TINY|SMALL|MEDIUM|BIG)?INT|YEAR|BIT|FLOAT|DOUBLE");

  private record Line(
      String operation, long commitTs, boolean isUpdate, Map<String, @Nullable String> row) {}

  private final FileFormat format;
  private final SchemaFile schema;
  private final String path;
  private final int partition;
  private final List<Message> rows = new ArrayList<>();

  private DataFile(FileFormat format, SchemaFile schema, String path, int partition) {
    this.format = format;
    this.schema = schema;
    this.path = path;
    this.partition = partition;
  }

  /**
   * Each message has the file's path for its raw text, and its place in the file for its offset.
   *
   * @throws IllegalArgumentException if the file breaks the format
   */
  static List<Message> read(
      FileFormat format, SchemaFile schema, String path, int partition, String text) {
    require(text.endsWith(format.terminator()), "does not end with a whole line");
    DataFile file = new DataFile(format, schema, path, partition);
    if (format.csv()) {
      file.readCsv(new CsvRecords(text, format.terminator()));
    } else {
      file.readCanalJson(text);
    }
    return file.rows;
  }

  private void readCanalJson(String text) {
    for (int at = 0; at < text.length(); ) {
      int end = text.indexOf(format.terminator(), at);
      Message m = CanalJson.parse(partition, rows.size(), text.substring(at, end));
      require(m.kind() == Message.Kind.ROW, "has a message that is no row");
      requireOwnTable(m.database(), m.table());
      add(m.commitTs(), m.before(), m.after());
      at = end + format.terminator().length();
    }
  }

  private void readCsv(CsvRecords records) {
    List<String> header = new ArrayList<>();
    Stream.of("operation", "table", "schema", "commit-ts", "is-update")
        .limit(format.oldValues() ? 5 : 4)
        .forEach(name -> header.add("ticdc-meta$" + name));
    header.addAll(schema.columnNames());
    if (format.header()) {
      require(
          records.next().equals(header.stream().map(name -> new Field(name, false)).toList()),
          "does not begin with " + header);
    }
    while (records.hasNext()) {
      Line line = line(records.next(), header.size());
      if (line.isUpdate) {
        require(line.operation.equals("D") && records.hasNext(), "has half an update");
        Line after = line(records.next(), header.size());
        require(
            after.isUpdate && after.operation.equals("I") && after.commitTs == line.commitTs,
            "has half an update");
        add(line.commitTs, line.row, after.row);
      } else if (line.operation.equals("I")) {
        add(line.commitTs, null, line.row);
      } else if (line.operation.equals("D")) {
        add(line.commitTs, line.row, null);
      } else {
        require(
            line.operation.equals("U") && !format.oldValues(),
            "has the operation " + line.operation);
        add(line.commitTs, FileCheck.UNSTATED, line.row);
      }
    }
  }

  private Line line(List<Field> fields, int length) {
    require(fields.size() == length, "has a line of " + fields.size() + " fields, not " + length);
    Iterator<Field> next = fields.iterator();
    String operation = text(next.next(), true);
    String table = text(next.next(), true);
    requireOwnTable(text(next.next(), true), table);
    long commitTs = Long.parseLong(text(next.next(), false));
    String isUpdate = format.oldValues() ? text(next.next(), false) : "false";
    require(isUpdate.equals("true") || isUpdate.equals("false"), "has is-update " + isUpdate);
    Map<String, @Nullable String> row = new LinkedHashMap<>();
    schema.columns().forEach(column -> row.put(column.name(), value(column, next.next())));
    return new Line(operation, commitTs, isUpdate.equals("true"), row);
  }

  private static @Nullable String value(SchemaFile.Column column, Field field) {
    if (field.equals(new Field("\\N", false))) {
      return null;
    }
    String text = text(field, !BARE_TYPES.matcher(column.type()).matches());
    return switch (column.type()) {
      case "ENUM" -> LedgerText.ofEnum(text, column.elements());
      case "SET" -> LedgerText.ofSet(text, column.elements());
      case "FLOAT" -> LedgerText.ofFloating(Float.parseFloat(text), true);
      case "DOUBLE" -> LedgerText.ofFloating(Double.parseDouble(text), false);
      case "BINARY", "VARBINARY", "TINYBLOB", "BLOB", "MEDIUMBLOB", "LONGBLOB" ->
          LedgerText.ofBytes(Base64.getDecoder().decode(text));
      default -> text;
    };
  }

  private static String text(Field field, boolean quoted) {
    require(
        field.quoted() == quoted, quoted ? "has text without quotes" : "has a number in quotes");
    return field.text();
  }

  private void add(
      long commitTs,
      @Nullable Map<String, @Nullable String> before,
      @Nullable Map<String, @Nullable String> after) {
    String type = before == null ? "INSERT" : after == null ? "DELETE" : "UPDATE";
    Set<String> columns = Objects.requireNonNull(after == null ? before : after).keySet();
    require(
        columns.equals(Set.copyOf(schema.columnNames())), "has other columns than its schema file");
    rows.add(
        new Message(
            partition,
            rows.size(),
            Message.Kind.ROW,
            schema.database(),
            schema.table(),
            type,
            commitTs,
            before == null ? null : Digests.shorten(before),
            after == null ? null : Digests.shorten(after),
            "",
            path));
  }

  private void requireOwnTable(String database, String table) {
    require(
        database.equals(schema.database()) && table.equals(schema.table()),
        "has a row of another table");
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalArgumentException(otherwise);
    }
  }
}
