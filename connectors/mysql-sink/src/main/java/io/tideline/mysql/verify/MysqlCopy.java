package io.tideline.mysql.verify;

import io.tideline.codec.row.Row;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.ColumnType;
import io.tideline.codec.schema.Names;
import io.tideline.core.destination.Copy;
import io.tideline.core.destination.DestinationException;
import io.tideline.core.rules.TableView;
import io.tideline.mysql.config.MysqlSettings;
import io.tideline.mysql.jdbc.Errors;
import io.tideline.mysql.jdbc.Link;
import io.tideline.mysql.jdbc.Session;
import io.tideline.mysql.progress.FeedRow;
import io.tideline.mysql.progress.NameRow;
import io.tideline.mysql.progress.ProgressTables;
import io.tideline.tikv.Tso;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Snapshots of the target that all show one of TiDB's timestamps. A busy feed is asked to hold its
 * tables there, and goes on as soon as the snapshots are taken. Whether a snapshot is such a cut is
 * judged from the progress rows inside it, so no clock is trusted.
 */
public final class MysqlCopy implements Copy {
  /** Writers look for a hold once a second, and must see it before their rows pass it. */
  private static final long LEAD_MILLIS = 3000;

  private static final long LOOK_MILLIS = 200;
  private static final int TABLE_DEFINITION_CHANGED = 1412;

  private final MysqlSettings.Access access;
  private final List<Session> sessions = new ArrayList<>();
  private final BlockingQueue<Session> free = new LinkedBlockingQueue<>();
  private long ts;

  private MysqlCopy(MysqlSettings.Access access) {
    this.access = access;
  }

  public static Copy open(MysqlSettings.Access access, Request request)
      throws DestinationException, InterruptedException, TimeoutException {
    MysqlCopy copy = new MysqlCopy(access);
    try (Link link = new Link(access)) {
      for (int i = 0; i < request.readers(); i++) {
        copy.connect();
      }
      copy.awaitCut(link, request);
      return copy;
    } catch (SQLException e) {
      throw Errors.explained(access, e);
    } finally {
      if (copy.ts == 0) {
        copy.close();
      }
    }
  }

  @Override
  public long ts() {
    return ts;
  }

  @Override
  public byte[] spell(Row row, int place, ColumnType type) {
    return Spellings.of(row, place, type);
  }

  @Override
  public @Nullable String read(TableView table, Consumer<byte[][]> rows)
      throws DestinationException, InterruptedException {
    List<ColumnInfo> columns = IntStream.of(table.shown()).mapToObj(table::column).toList();
    String sql =
        columns.stream()
            .map(Spellings::expression)
            .collect(
                Collectors.joining(
                    ", ",
                    "SELECT ",
                    " FROM " + Names.quoted(table.database(), table.table().name())));
    Session session = free.take();
    try {
      session.execute("SAVEPOINT before_table");
      String problem = scan(session, sql, columns, rows);
      // This frees the table's metadata lock, which would hold up the feed's next DDL on it.
      session.execute("ROLLBACK TO SAVEPOINT before_table");
      return problem;
    } catch (SQLException e) {
      throw Errors.explained(access, e);
    } finally {
      free.add(session);
    }
  }

  @Override
  public void close() {
    sessions.forEach(
        session -> {
          if (free.contains(session)) {
            session.close();
          } else {
            session.abandon();
          }
        });
  }

  private static @Nullable String scan(
      Session session, String sql, List<ColumnInfo> columns, Consumer<byte[][]> rows)
      throws SQLException {
    try {
      session.forEach(
          sql,
          row -> {
            byte[][] values = new byte[columns.size()][];
            for (int i = 0; i < values.length; i++) {
              values[i] = Spellings.of(row, i + 1, columns.get(i).type());
            }
            rows.accept(values);
          });
      return null;
    } catch (SQLException e) {
      if (!Errors.isOfSchema(e) && e.getErrorCode() != TABLE_DEFINITION_CHANGED) {
        throw e;
      }
      return Errors.inFull(e);
    }
  }

  private void connect() throws SQLException {
    Session session = Session.open(access, Duration.ZERO);
    sessions.add(session);
    free.add(session);
    // A snapshot may lie idle for as long as TiKV takes to read a large table.
    session.execute("SET wait_timeout = 604800, net_write_timeout = 3600");
    session.execute(
        session.server().isMariadb() ? "SET max_statement_time = 0" : "SET max_execution_time = 0");
    session.execute("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ");
  }

  private void awaitCut(Link link, Request request)
      throws SQLException, DestinationException, InterruptedException, TimeoutException {
    String feed = request.feedId();
    long deadline = System.nanoTime() + request.patience().toNanos();
    long hold = 0;
    try {
      while (true) {
        FeedRow row =
            link.retrying(
                    session ->
                        Optional.ofNullable(
                            ProgressTables.exist(session) ? FeedRow.read(session, feed) : null))
                .orElse(null);
        if (row == null) {
          throw new DestinationException(
              "The target has no progress of feed %s. Check the id and the sink URI; a removed feed cannot be verified."
                  .formatted(feed),
              true);
        }
        if (link.retrying(session -> cutOf(session, feed)) != 0 && takeSnapshots(feed)) {
          return;
        }
        boolean loading = link.retrying(session -> NameRow.isAnyLoading(session, feed));
        if (System.nanoTime() - deadline > 0) {
          throw new TimeoutException(
              "The target has not come to stand at one timestamp: %s. Try again then, or give a longer --timeout."
                  .formatted(
                      loading
                          ? "the feed must finish loading its tables"
                          : "the feed must run, have caught up, and be in no long DDL"));
        }
        // A hold that some writer has passed came too late for it.
        if (!loading
            && (row.verifyTs() == 0
                || link.retrying(session -> FeedRow.furthest(session, feed)) > row.verifyTs())) {
          long next = Tso.of(Tso.millis(request.now().getAsLong()) + LEAD_MILLIS, 0);
          if (link.retrying(
              session -> FeedRow.moveVerifyHold(session, feed, row.verifyTs(), next))) {
            hold = next;
            request
                .progress()
                .accept("Waiting for the feed to hold its tables at " + Tso.describe(hold));
          }
        }
        Thread.sleep(LOOK_MILLIS);
      }
    } finally {
      long own = hold;
      if (own != 0) {
        link.retrying(session -> FeedRow.moveVerifyHold(session, feed, own, 0));
      }
    }
  }

  private boolean takeSnapshots(String feed) throws SQLException {
    for (Session session : sessions) {
      session.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT");
    }
    // The others began later, so they have at least the changes that the first has.
    long cut = cutOf(sessions.get(0), feed);
    for (Session session : sessions) {
      if (cut == 0 || FeedRow.furthest(session, feed) > cut) {
        for (Session begun : sessions) {
          begun.execute("ROLLBACK");
        }
        return false;
      }
    }
    ts = cut;
    return true;
  }

  /**
   * The confirmed timestamp if nothing beyond it has been applied, and no rows are owed; else zero.
   */
  private static long cutOf(Session session, String feed) throws SQLException {
    FeedRow row = FeedRow.read(session, feed);
    return row == null
            || FeedRow.furthest(session, feed) > row.confirmedTs()
            || NameRow.isAnyLoading(session, feed)
        ? 0
        : row.confirmedTs();
  }
}
