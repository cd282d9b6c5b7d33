package io.tideline.source.request;

import io.tideline.codec.key.Handles;
import io.tideline.source.split.TableRange;
import java.util.List;

/**
 * Something that a running feed is asked to do. The enumerator places it at a timestamp, and stores
 * that before any table passes it, so every restore does it at the same point.
 *
 * @param number counts a feed's requests from one
 * @param madeTs PD's time when it was made, which no other command shares
 * @param placedTs it follows the changes up to here; zero until it is placed
 */
public record Request(long number, long madeTs, long placedTs, Ask ask) {
  public sealed interface Ask {}

  /** New {@code filter.rules}. */
  public record Filter(List<String> rules) implements Ask {}

  /** A new {@code snapshot-rate}. */
  public record Rate(long bytesPerSecond) implements Ask {}

  /**
   * @param name the table's key downstream
   * @param ranges empty for all its rows
   */
  public record Backfill(String name, List<Handles> ranges) implements Ask {}

  /**
   * The job's own request to cut a table.
   *
   * @param ranges in key order; empty to merge it
   */
  public record Cut(String name, List<TableRange> ranges) implements Ask {}

  public Request placedAt(long ts) {
    return new Request(number, madeTs, ts, ask);
  }
}
