package io.tideline.bench;

import io.tideline.bench.feed.PreparedCluster;
import io.tideline.bench.feed.Rows;
import io.tideline.harness.mysql.MysqlServer;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** A sysbench table on the MySQL server, made anew, and what has arrived in it. */
final class MysqlTable implements AutoCloseable {
  private static final int SEEDED_AT_ONCE = 2048;

  final String name;

  private final Rows rows;
  private final Connection session;

  MysqlTable(MysqlServer server, String table, Rows rows) throws SQLException {
    this.rows = rows;
    name = PreparedCluster.DATABASE + "." + table;
    session = server.connect();
    execute("CREATE DATABASE IF NOT EXISTS " + PreparedCluster.DATABASE + " COLLATE utf8mb4_bin");
    execute("DROP TABLE IF EXISTS " + name);
    execute(
        "CREATE TABLE "
            + name
            + " (id BIGINT PRIMARY KEY, k INT, c VARCHAR(120), pad VARCHAR(60))");
  }

  /** The ids of all regions' rows with these numbers, in that order. */
  static long[] ids(IntStream numbers) {
    return numbers
        .boxed()
        .flatMapToLong(
            number -> IntStream.range(0, Rows.REGIONS).mapToLong(region -> Rows.id(region, number)))
        .toArray();
  }

  static int numberOf(long id) {
    return (int) (id % Rows.IDS_PER_REGION);
  }

  boolean isUpdate(long id) {
    return rows.before(numberOf(id)) != null;
  }

  /** Inserts the rows as their changes leave them. */
  String insertOf(LongStream ids) {
    return insertOf(ids, rows::after);
  }

  /** Writes the old rows that the updates among these numbers must find. */
  void seed(int from, int to) throws SQLException {
    long[] ids =
        LongStream.of(ids(IntStream.range(from, to))).filter(this::isUpdate).sorted().toArray();
    for (int i = 0; i < ids.length; i += SEEDED_AT_ONCE) {
      execute(
          insertOf(
              Arrays.stream(ids, i, Math.min(ids.length, i + SEEDED_AT_ONCE)),
              number -> Objects.requireNonNull(rows.before(number))));
    }
  }

  /** Those of the rows whose change is committed. */
  Set<Long> arrived(Collection<Long> ids) throws SQLException {
    Set<Long> arrived = new HashSet<>();
    if (!ids.isEmpty()) {
      read(
          ids.stream().map(String::valueOf).collect(Collectors.joining(",", "id IN (", ")")),
          (id, texts) -> {
            if (texts.equals(rows.after(numberOf(id)).texts())) {
              arrived.add(id);
            }
          });
    }
    return arrived;
  }

  /** Compares every value of the rows with these numbers, as one statement sees them. */
  OutputCheck.Faults faults(int from, int to) throws SQLException {
    AtomicLong missing = new AtomicLong((long) (to - from) * Rows.REGIONS);
    AtomicLong wrong = new AtomicLong();
    read(
        IntStream.range(0, Rows.REGIONS)
            .mapToObj(
                region -> "id BETWEEN " + Rows.id(region, from) + " AND " + Rows.id(region, to - 1))
            .collect(Collectors.joining(" OR ")),
        (id, texts) -> {
          Rows.Image before = rows.before(numberOf(id));
          if (before == null || !texts.equals(before.texts())) {
            missing.decrementAndGet();
            wrong.addAndGet(texts.equals(rows.after(numberOf(id)).texts()) ? 0 : 1);
          }
        });
    return new OutputCheck.Faults(missing.get(), 0, wrong.get(), 0, 0);
  }

  @Override
  public void close() throws SQLException {
    session.close();
  }

  private String insertOf(LongStream ids, IntFunction<Rows.Image> image) {
    return ids.mapToObj(
            id -> {
              List<String> texts = image.apply(numberOf(id)).texts();
              return "("
                  + id
                  + ","
                  + texts.get(0)
                  + ",'"
                  + texts.get(1)
                  + "','"
                  + texts.get(2)
                  + "')";
            })
        .collect(Collectors.joining(",", "INSERT INTO " + name + " (id,k,c,pad) VALUES ", ""));
  }

  private void read(String condition, BiConsumer<Long, List<String>> visitor) throws SQLException {
    try (Statement statement = session.createStatement();
        ResultSet row =
            statement.executeQuery("SELECT id, k, c, pad FROM " + name + " WHERE " + condition)) {
      while (row.next()) {
        visitor.accept(
            row.getLong(1), Arrays.asList(row.getString(2), row.getString(3), row.getString(4)));
      }
    }
  }

  private void execute(String sql) throws SQLException {
    try (Statement statement = session.createStatement()) {
      statement.execute(sql);
    }
  }
}
