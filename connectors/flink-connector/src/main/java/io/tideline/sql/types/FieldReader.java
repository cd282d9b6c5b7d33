package io.tideline.sql.types;

import io.tideline.codec.row.Row;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.core.Failures;
import io.tideline.source.decoded.FeedOptions;
import io.tideline.source.decoded.TableVersion;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/** Reads one column of one version of a table as a Flink type, exactly or not at all. */
@Internal
public final class FieldReader {
  private final String place;
  private final int position;
  private final LogicalType type;
  private final Conversion conversion;
  private final boolean unfitAsNull;

  /** Takes a column for which {@link #mismatch} is null. */
  public FieldReader(
      TableVersion table,
      String name,
      LogicalType type,
      boolean invalidTimeAsNull,
      Conversions conversions) {
    ColumnInfo column = Objects.requireNonNull(table.column(name));
    this.type = type;
    place = "column `%s` of table %s".formatted(column.name(), table);
    position = table.info().rowColumns().indexOf(column);
    conversion = Objects.requireNonNull(conversions.between(column.type(), type));
    unfitAsNull = invalidTimeAsNull && type.isNullable() && type.is(LogicalTypeFamily.DATETIME);
  }

  /** Why the column cannot be read as that type, and what can; or null. */
  public static @Nullable String mismatch(TableVersion table, String name, LogicalType type) {
    ColumnInfo column = table.column(name);
    if (column == null) {
      return table.info().allColumns().stream()
              .anyMatch(other -> other.virtual() && other.name().equalsIgnoreCase(name))
          ? "column `%s` is virtual, so TiKV has no values for it; declare it as a computed column"
              .formatted(name)
          : "it has no column `%s`, only %s"
              .formatted(
                  name,
                  table.info().rowColumns().stream()
                      .map(ColumnInfo::name)
                      .collect(Collectors.joining(", ")));
    }
    if (new Conversions().between(column.type(), type) == null) {

      return "%s cannot hold column `%s`; declare it as %s"
          .formatted(type.copy(true).asSummaryString(), name, DefaultTypes.of(column.type()));
    }
    return type.isNullable() || column.notNull()
        ? null
        : "column `%s` can be NULL; declare it without NOT NULL and outside the primary key"
            .formatted(name);
  }

  public @Nullable Object read(Row row) {
    if (row.isNull(position)) {
      if (!type.isNullable()) {
        throw Failures.permanent(
            "A row has NULL in %s, which is read as NOT NULL. Correct the row, and start the job anew."
                .formatted(place));
      }
      return null;
    }
    Object value = conversion.apply(row, position);
    if (value == null && !unfitAsNull) {
      throw Failures.permanent(
          "%s cannot hold a value in %s: %s."
              .formatted(type.copy(true).asSummaryString(), place, advice()));
    }
    return value;
  }

  private String advice() {
    if (type.is(LogicalTypeRoot.BOOLEAN)) {
      return "it is neither 0 nor 1. Declare the column as TINYINT";
    }
    if (!type.is(LogicalTypeFamily.DATETIME)) {
      return "it exceeds its own type. Declare the column as STRING";
    }
    return "%s. Set %s to true to read it as NULL where that is allowed, or declare the column as STRING in SQL"
        .formatted(
            type.is(LogicalTypeRoot.TIME_WITHOUT_TIME_ZONE)
                ? "it is negative, 24 hours or more, or finer than a millisecond"
                : "it is a zero date, or a day that does not exist",
            FeedOptions.INVALID_TIME_AS_NULL.key());
  }
}
