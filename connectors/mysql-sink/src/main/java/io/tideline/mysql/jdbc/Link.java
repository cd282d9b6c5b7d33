package io.tideline.mysql.jdbc;

import io.tideline.mysql.config.MysqlSettings;
import io.tideline.tikv.Backoff;
import java.sql.SQLException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A session that is opened when it is needed, and again after any failure. One thread uses it. */
public final class Link implements AutoCloseable {
  /** Work on a session. */
  public interface Call<T> {
    T run(Session session) throws SQLException;
  }

  /** The same without a result. */
  public interface Work {
    void run(Session session) throws SQLException;
  }

  private static final Logger LOG = LoggerFactory.getLogger(Link.class);

  private final MysqlSettings.Access access;
  private final Duration readTimeout;
  private volatile @Nullable Session session;
  private volatile boolean busy;
  private volatile boolean closed;

  public Link(MysqlSettings.Access access) {
    this(access, access.readTimeout());
  }

  /**
   * @param readTimeout zero for none
   */
  public Link(MysqlSettings.Access access, Duration readTimeout) {
    this.access = access;
    this.readTimeout = readTimeout;
  }

  /** A failure closes the session, which rolls its transaction back and frees its locks. */
  public <T> T once(Call<T> call) throws SQLException {
    boolean done = false;
    busy = true;
    try {
      T result = call.run(current());
      done = true;
      return result;
    } finally {
      busy = false;
      if (!done || closed) {
        disconnect();
      }
    }
  }

  /** Runs the call again while its failures may pass, for up to {@code write-timeout}. */
  public <T> T retrying(Call<T> call) throws SQLException {
    Backoff backoff = new Backoff(access.patience());
    for (int failures = 1; ; failures++) {
      try {
        return once(call);
      } catch (SQLException e) {
        if (closed || !Errors.mayPass(e) || !backoff.pause()) {
          throw e;
        }
        // The first may be only an idle connection that the server has closed.
        if (failures == 2) {
          LOG.warn("Trying {} again: {}", access.address(), Errors.describe(e));
        }
      }
    }
  }

  /** For work that may be done twice, since a COMMIT whose answer is lost is not looked into. */
  public <T> T transaction(Call<T> call) throws SQLException {
    return retrying(
        current -> {
          current.begin(true);
          T result = call.run(current);
          current.commit();
          return result;
        });
  }

  /** Any thread may call it. It ends a call that waits for the server. */
  @Override
  public void close() {
    closed = true;
    Session current = session;
    if (current != null && busy) {
      current.abandon();
    } else {
      disconnect();
    }
  }

  private Session current() throws SQLException {
    Session current = session;
    if (current == null && !closed) {
      current = Session.open(access, readTimeout);
      session = current;
    }
    if (current == null || closed) {
      throw new SQLException("The job is closing.", "08003");
    }
    return current;
  }

  private void disconnect() {
    Session current = session;
    session = null;
    if (current != null) {
      current.close();
    }
  }
}
