package io.tideline.bench.feed;

import io.tideline.simulator.types.Column;
import io.tideline.simulator.types.Columns;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The shape of the busy table's rows. */
public enum Workload {
  /** The table of sysbench: about 200 bytes a row. */
  SYSBENCH,
  /** 60 columns of numbers, short strings, decimals and dates. */
  WIDE;

  record Field(Column column, String flinkType, Function<Random, Object> values) {}

  public List<Column> columns() {
    return Stream.concat(
            Stream.of(Columns.bigint("id").primaryKey()), fields().stream().map(Field::column))
        .toList();
  }

  public String flinkType() {
    return fields().stream()
        .map(field -> "`" + field.column.name() + "` " + field.flinkType)
        .collect(Collectors.joining(", ", "ROW<`id` BIGINT, ", ">"));
  }

  /** The values of a row, in the order of the columns. */
  public Object[] row(long id, Random random) {
    return Stream.concat(Stream.of(id), fields().stream().map(field -> field.values.apply(random)))
        .toArray();
  }

  /** All but the id, which is in the key. */
  List<Field> fields() {
    return this == SYSBENCH
        ? List.of(integer("k"), digits("c", 10), digits("pad", 5))
        : IntStream.range(1, 60).mapToObj(Workload::wide).toList();
  }

  private static Field wide(int number) {
    String name = "col_" + number;
    return switch (number % 5) {
      case 0 -> new Field(Columns.bigint(name), "BIGINT", random -> random.nextLong(1L << 40));
      case 1 -> integer(name);
      case 2 -> digits(name, 2);
      // Never a last digit of 0, which Flink's JSON formats leave out.
      case 3 ->
          new Field(
              Columns.decimal(name, 10, 2),
              "DECIMAL(10, 2)",
              random -> BigDecimal.valueOf(random.nextInt(10_000_000) | 1, 2));
      default ->
          new Field(
              Columns.datetime(name, 0),
              "TIMESTAMP(0)",
              random -> LocalDateTime.ofEpochSecond(random.nextInt(1 << 30), 0, ZoneOffset.UTC));
    };
  }

  private static Field integer(String name) {
    return new Field(Columns.integer(name), "INT", random -> random.nextInt(1_000_000));
  }

  private static Field digits(String name, int groups) {
    return new Field(
        Columns.varchar(name, 12 * groups),
        "STRING",
        random ->
            random
                .longs(groups, 10_000_000_000L, 100_000_000_000L)
                .mapToObj(Long::toString)
                .collect(Collectors.joining("-")));
  }
}
