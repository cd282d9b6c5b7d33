package io.tideline.bench;

import io.tideline.harness.mysql.MysqlServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;

/** The cost of the server alone: plain JDBC sends statements whose text is ready beforehand. */
final class JdbcLimit implements AutoCloseable {
  /** Tideline's default {@code worker-count}. */
  private static final int CONNECTIONS = 16;

  /** Its default {@code max-txn-row}. */
  private static final int BATCH_ROWS = 2048;

  private static final String OVERWRITE =
      " ON DUPLICATE KEY UPDATE k=VALUES(k),c=VALUES(c),pad=VALUES(pad)";

  private final List<Connection> connections = new ArrayList<>();
  private final ExecutorService threads = Executors.newFixedThreadPool(CONNECTIONS);

  JdbcLimit(MysqlServer server) throws SQLException {
    while (connections.size() < CONNECTIONS) {
      Connection connection = server.connect();
      connections.add(connection);
      connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
      connection.setAutoCommit(false);
    }
  }

  /**
   * Sends the rows in their order, a transaction for each batch.
   *
   * @param isUpdate whether the table holds a row already
   */
  Sample send(MysqlTable table, long[] ids, LongPredicate isUpdate)
      throws InterruptedException, ExecutionException {
    Queue<List<String>> batches = new ConcurrentLinkedQueue<>();
    for (int from = 0; from < ids.length; from += BATCH_ROWS) {
      long[] batch = Arrays.copyOfRange(ids, from, Math.min(ids.length, from + BATCH_ROWS));
      List<String> statements = new ArrayList<>();
      if (LongStream.of(batch).anyMatch(isUpdate)) {
        statements.add(table.insertOf(LongStream.of(batch).filter(isUpdate)) + OVERWRITE);
      }
      if (!LongStream.of(batch).allMatch(isUpdate)) {
        statements.add(table.insertOf(LongStream.of(batch).filter(isUpdate.negate())));
      }
      batches.add(statements);
    }
    Sample before = meters(0);
    for (Future<Boolean> sender :
        threads.invokeAll(
            connections.stream()
                .<Callable<Boolean>>map(connection -> () -> drain(batches, connection))
                .toList())) {
      sender.get();
    }
    return meters(ids.length).minus(before);
  }

  @Override
  public void close() throws SQLException {
    threads.shutdownNow();
    for (Connection connection : connections) {
      connection.close();
    }
  }

  private static boolean drain(Queue<List<String>> batches, Connection connection)
      throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      for (List<String> batch = batches.poll(); batch != null; batch = batches.poll()) {
        for (String sql : batch) {
          statement.execute(sql);
        }
        connection.commit();
      }
    }
    return true;
  }

  private static Sample meters(long rows) {
    return new Sample(
        rows,
        System.nanoTime() / 1e9,
        ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos() / 1e9,
        0);
  }
}
