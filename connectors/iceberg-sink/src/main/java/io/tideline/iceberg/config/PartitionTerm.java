package io.tideline.iceberg.config;

import io.tideline.core.settings.RawSetting;
import java.io.Serializable;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;

/**
 * One field of a partitioning, such as {@code day(created_at)} or {@code bucket(16, id)}.
 *
 * @param size the number of buckets or the width to truncate to; else zero
 */
record PartitionTerm(String transform, int size, String column) implements Serializable {
  private static final Pattern CALL =
      Pattern.compile(
          "(?is)(?:(identity|year|month|day|hour)s?\\s*\\(|(bucket|truncate)\\s*\\(\\s*([1-9]\\d{0,8})\\s*,)(.+)\\)");
  private static final Pattern COLUMN = Pattern.compile("(?s)`((?:[^`]|``)+)`|[^`(),]+");

  static PartitionTerm parse(RawSetting setting) {
    Matcher call = CALL.matcher(setting.value().strip());
    boolean isCall = call.matches();
    Matcher column = COLUMN.matcher((isCall ? call.group(4) : setting.value()).strip());
    if (!column.matches()) {
      throw setting.error(
          "must list columns, or terms like year(c), month(c), day(c), hour(c), bucket(16, c) and truncate(4, c)");
    }
    return new PartitionTerm(
        isCall
            ? Objects.requireNonNullElse(call.group(1), call.group(2)).toLowerCase(Locale.ROOT)
            : "identity",
        isCall && call.group(3) != null ? Integer.parseInt(call.group(3)) : 0,
        column.group(1) == null ? column.group() : column.group(1).replace("``", "`"));
  }

  void addTo(PartitionSpec.Builder spec, Schema schema) {
    String name =
        schema.columns().stream()
            .map(Types.NestedField::name)
            .filter(column::equalsIgnoreCase)
            .findFirst()
            .orElseThrow(() -> new IllegalArgumentException("it has no such column"));
    switch (transform) {
      case "year" -> spec.year(name);
      case "month" -> spec.month(name);
      case "day" -> spec.day(name);
      case "hour" -> spec.hour(name);
      case "bucket" -> spec.bucket(name, size);
      case "truncate" -> spec.truncate(name, size);
      default -> spec.identity(name);
    }
  }

  @Override
  public String toString() {
    return "%s(%s%s)".formatted(transform, size == 0 ? "" : size + ", ", column);
  }

  /** What Iceberg calls the partition field. */
  String fieldName() {
    return switch (transform) {
      case "identity" -> column;
      case "truncate" -> column + "_trunc";
      default -> column + "_" + transform;
    };
  }
}
