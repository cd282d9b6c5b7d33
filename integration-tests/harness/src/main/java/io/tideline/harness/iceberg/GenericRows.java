package io.tideline.harness.iceberg;

import io.tideline.harness.validate.Digests;
import io.tideline.harness.validate.LedgerText;
import io.tideline.harness.validate.TableContents;
import io.tideline.ledger.CommittedTable.Field;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Reads a table with Iceberg's generic reader, and turns its values into the ledger's text. */
public final class GenericRows {
  /** Of the columns that tell apart equal rows, and the rows of different partitions. */
  private static final String FEEDS_OWN = "_tidb_";

  /** It and the days before it stand for the dates that are not in the calendar. */
  private static final LocalDate ZERO_DATE = LocalDate.of(-1, 12, 31);

  private GenericRows() {}

  /**
   * @param snapshotId null for what a plain scan reads
   * @param fields TiDB's columns, for what Iceberg's types do not say: labels, and digits of time
   */
  public static TableContents read(
      String database, String name, Table table, @Nullable Long snapshotId, List<Field> fields)
      throws IOException {
    IcebergGenerics.ScanBuilder scan = IcebergGenerics.read(table);
    Schema schema = table.schema();
    if (snapshotId != null) {
      scan = scan.useSnapshot(snapshotId);
      schema = Objects.requireNonNull(table.schemas().get(table.snapshot(snapshotId).schemaId()));
    }
    List<String> columns = columnsOf(schema);
    List<Field> types =
        columns.stream()
            .map(
                column ->
                    fields.stream()
                        .filter(field -> field.name().equals(column))
                        .findFirst()
                        .orElse(new Field(column, "", 0, List.of())))
            .toList();
    List<Map<String, @Nullable String>> rows = new ArrayList<>();
    try (CloseableIterable<Record> records = scan.build()) {
      for (Record record : records) {
        Map<String, @Nullable String> row = new LinkedHashMap<>();
        for (Field field : types) {
          Object value = record.getField(field.name());
          row.put(field.name(), value == null ? null : text(value, field));
        }
        rows.add(Digests.shorten(row));
      }
    }
    return new TableContents(database, name, columns, rows);
  }

  static List<String> columnsOf(Schema schema) {
    return schema.columns().stream()
        .map(Types.NestedField::name)
        .filter(name -> !name.startsWith(FEEDS_OWN))
        .toList();
  }

  private static String text(Object value, Field field) {
    if (value instanceof String text) {
      return switch (field.type()) {
        case "ENUM" -> LedgerText.ofEnum(text, field.elements());
        case "SET" -> LedgerText.ofSet(text, field.elements());
        default -> text;
      };
    } else if (value instanceof Long micros && field.type().equals("TIME")) {
      return (micros < 0 ? "-" : "")
          + clock(Duration.of(Math.abs(micros), ChronoUnit.MICROS), field.scale());
    } else if (value instanceof BigDecimal number) {
      return number.toPlainString();
    } else if (value instanceof Float number) {
      return LedgerText.ofFloating(number, true);
    } else if (value instanceof Double number) {
      return LedgerText.ofFloating(number, false);
    } else if (value instanceof ByteBuffer buffer) {
      byte[] bytes = new byte[buffer.remaining()];
      buffer.duplicate().get(bytes);
      return LedgerText.ofBytes(bytes);
    } else if (value instanceof LocalDate date) {
      return date(date);
    } else if (value instanceof LocalDateTime time) {
      return date(time.toLocalDate())
          + " "
          + clock(Duration.ofNanos(time.toLocalTime().toNanoOfDay()), field.scale());
    } else if (value instanceof OffsetDateTime instant) {
      return text(instant.withOffsetSameInstant(ZoneOffset.UTC).toLocalDateTime(), field);
    } else if (value instanceof List<?> vector) {
      return vector.stream()
          .map(element -> text(element, field))
          .collect(Collectors.joining(",", "[", "]"));
    }
    return value.toString();
  }

  private static String date(LocalDate date) {
    long packed = ChronoUnit.DAYS.between(date, ZERO_DATE);
    return packed < 0
        ? date.toString()
        : String.format(
            Locale.ROOT, "%04d-%02d-%02d", packed / 32 / 13, packed / 32 % 13, packed % 32);
  }

  /** Digits beyond the column's are kept unless they are zero, so that they show as a fault. */
  private static String clock(Duration span, int digits) {
    String fraction = String.format(Locale.ROOT, "%06d", span.toNanosPart() / 1000);
    fraction = fraction.substring(0, digits) + fraction.substring(digits).replaceFirst("0+$", "");
    return String.format(
            Locale.ROOT,
            "%02d:%02d:%02d",
            span.toHours(),
            span.toMinutesPart(),
            span.toSecondsPart())
        + (fraction.isEmpty() ? "" : "." + fraction);
  }
}
