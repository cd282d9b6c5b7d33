package io.tideline.mysql.progress;

import io.tideline.mysql.jdbc.Link;
import io.tideline.mysql.jdbc.Session;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * One connection of a {@link Claim}. Its row counts its commits, which settles a COMMIT whose
 * answer was lost, and reveals a commit that the target has lost. One thread uses it at a time.
 */
public final class Slot {
  private static final String OWN_ROW = " WHERE feed = ? AND writer = ? AND slot = ?";

  private final Link link;
  private final String feed;
  private final long writer;
  private final int number;
  private final AtomicLong commits = new AtomicLong();

  Slot(Link link, String feed, long writer, int number) {
    this.link = link;
    this.feed = feed;
    this.writer = writer;
    this.number = number;
  }

  public Link link() {
    return link;
  }

  /**
   * Commits the work once. If this throws, the next call must be for the same work, since an
   * earlier try may have committed after all.
   */
  public void commitOnce(boolean locking, Link.Work work) throws SQLException {
    link.retrying(session -> tryCommit(session, locking, work));
  }

  /** Commits work on the session in hand, whatever became of the work before it. */
  public void commitOn(Session session, Link.Work work) throws SQLException {
    if (!tryCommit(session, true, work)) {
      commitOn(session, work);
    }
  }

  long commits() {
    return commits.get();
  }

  /** Both restart the job. The claim that follows tells whether it may go on. */
  static RuntimeException fenced() {
    return new IllegalStateException(
        "The target no longer knows this task: another job or attempt has taken over, the feed was removed, or the target has lost commits.");
  }

  static RuntimeException lost() {
    return new IllegalStateException(
        "The target has lost transactions that it had acknowledged. The job restarts from its last checkpoint, to send them again.");
  }

  /** Returns false, with the work undone, if the previous try turns out to have committed. */
  private boolean tryCommit(Session session, boolean locking, Link.Work work) throws SQLException {
    long known = commits.get();
    session.begin(locking);
    boolean current =
        session.update(
                "UPDATE tideline_cdc.writers SET commits = commits + 1"
                    + OWN_ROW
                    + " AND commits = ?",
                feed,
                writer,
                number,
                known)
            == 1;
    if (current) {
      work.run(session);
    } else {
      List<Long> stored =
          session.query(
              "SELECT commits FROM tideline_cdc.writers" + OWN_ROW,
              row -> row.getLong(1),
              feed,
              writer,
              number);
      if (stored.isEmpty()) {
        throw fenced();
      }
      if (stored.get(0) != known + 1) {
        throw lost();
      }
    }
    session.commit();
    commits.incrementAndGet();
    return current;
  }
}
