package io.tideline.mysql.progress;

import io.tideline.core.Failures;
import io.tideline.core.destination.Feed;
import io.tideline.mysql.config.MysqlSettings;
import io.tideline.mysql.jdbc.Link;
import io.tideline.mysql.jdbc.Session;
import io.tideline.tikv.Tso;
import java.security.SecureRandom;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.jspecify.annotations.Nullable;

/**
 * One subtask's right to write. Each of its connections has a row in {@code writers}, which every
 * transaction updates first. A claim deletes the rows of older jobs, and of earlier attempts at the
 * same tables, so nothing that those still send can commit.
 */
public final class Claim {
  private final Feed feed;
  private final MysqlSettings settings;
  private final long writer = new SecureRandom().nextLong();
  private final List<Slot> slots = new ArrayList<>();

  public Claim(Feed feed, MysqlSettings settings) {
    this.feed = feed;
    this.settings = settings;
  }

  /** Call before {@link #take}. */
  public Slot addSlot(Link link) {
    Slot slot = new Slot(link, feed.id(), writer, slots.size());
    slots.add(slot);
    return slot;
  }

  /**
   * Call in a transaction. A new job without state forgets the feed's earlier progress.
   *
   * @param restored null without state
   */
  public void take(Session session, KeyGroupRange groups, @Nullable Stamp restored)
      throws SQLException {
    String id = feed.id();
    session.update(
        "INSERT INTO tideline_cdc.feeds (feed, version) VALUES (?, ?) ON DUPLICATE KEY UPDATE feed = feed",
        id,
        ProgressTables.VERSION);
    FeedRow row = Objects.requireNonNull(FeedRow.lock(session, id));
    long clusterId = feed.upstream().clusterId();
    String refusal = row.refusalOf(id, clusterId);
    if (refusal != null) {
      throw Failures.permanent(refusal);
    }
    if (row.epoch() > feed.epoch()) {
      throw Failures.permanent(
          "A newer job of feed %s, started at %s, has taken the target over. %s"
              .formatted(id, Tso.describe(row.epoch()), feed.decoding().remedies().ownFeedId()));
    }
    if (restored != null && (row.origin() != restored.origin() || row.stamp() < restored.count())) {
      throw Failures.permanent(
          "The target %s lacks changes that the restored checkpoint counts as written: it is another server, it has lost commits, or the feed was removed or started anew since. %s"
              .formatted(
                  settings.access().address(), wayOn(row, NameRow.isAnyLoading(session, id))));
    }
    if (restored == null && row.epoch() < feed.epoch()) {
      ProgressTables.reset(session, id);
      session.update(
          "UPDATE tideline_cdc.feeds SET cluster_id = ?, origin = ?, confirmed_ts = 0, sync_ts = 0, verify_ts = 0 WHERE feed = ?",
          clusterId,
          feed.epoch(),
          id);
    }
    MysqlSettings.Syncpoints syncpoints = settings.syncpoints();
    long firstSyncpoint = syncpoints == null ? 0 : syncpoints.after(feed.epoch());
    if (row.epoch() < feed.epoch()) {
      session.update(
          "UPDATE tideline_cdc.feeds SET epoch = ?, sync_ts = ? WHERE feed = ?",
          feed.epoch(),
          firstSyncpoint,
          id);
    }
    session.update(
        "DELETE FROM tideline_cdc.writers WHERE feed = ? AND (epoch < ? OR (first_group <= ? AND last_group >= ?))",
        id,
        feed.epoch(),
        groups.getEndKeyGroup(),
        groups.getStartKeyGroup());
    session.insert(
        "INSERT INTO tideline_cdc.writers (feed, writer, slot, epoch, first_group, last_group)",
        IntStream.range(0, slots.size())
            .mapToObj(
                slot ->
                    List.<Object>of(
                        id,
                        writer,
                        slot,
                        feed.epoch(),
                        groups.getStartKeyGroup(),
                        groups.getEndKeyGroup()))
            .toList());
  }

  /** Call in a transaction, once the rows of a checkpoint are committed. Throws if any is gone. */
  public Stamp stamp(Session session) throws SQLException {
    List<Long> known = slots.stream().map(Slot::commits).toList();
    session.update("UPDATE tideline_cdc.feeds SET stamp = stamp + 1 WHERE feed = ?", feed.id());
    List<Long> stored =
        session.query(
            "SELECT commits FROM tideline_cdc.writers WHERE feed = ? AND writer = ? ORDER BY slot",
            row -> row.getLong(1),
            feed.id(),
            writer);
    FeedRow row = FeedRow.read(session, feed.id());
    if (row == null || stored.size() != known.size()) {
      throw Slot.fenced();
    }
    if (IntStream.range(0, known.size()).anyMatch(slot -> stored.get(slot) < known.get(slot))) {
      throw Slot.lost();
    }
    return new Stamp(row.origin(), row.stamp());
  }

  /** A table that is still loading lacks rows from below the confirmed timestamp. */
  private static String wayOn(FeedRow row, boolean loading) {
    return row.confirmedTs() == 0 || loading
        ? "Empty its tables, and resume with --overwrite-checkpoint-ts now --startup initial."
        : "It has everything up to %s. Set safe-mode=true and resume with --overwrite-checkpoint-ts %d; if a DDL has run since, empty its tables and resume with --overwrite-checkpoint-ts now --startup initial."
            .formatted(Tso.describe(row.confirmedTs()), row.confirmedTs());
  }
}
