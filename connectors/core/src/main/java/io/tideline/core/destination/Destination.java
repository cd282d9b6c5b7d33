package io.tideline.core.destination;

import io.tideline.codec.catalog.ReloadRule;
import io.tideline.codec.catalog.TableDefinition;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Where one feed writes, as its sink URI and config file describe it. Calls may block. */
public interface Destination {
  /** How a job begins. */
  enum Start {
    /** State may be restored, so an outage must not refuse the job. */
    RESTORE,
    NEW,
    /** Existing rows are sent although no one asked, which may surprise the destination's owner. */
    NEW_WITH_ROWS_BY_DEFAULT
  }

  /**
   * What messages call it, such as {@code Kafka}. In lower case, the kind of its errors' metric.
   */
  String name();

  /** What to warn of in its settings. */
  List<String> notes();

  /** Its settings by key, given or default, without secrets. */
  Map<String, String> effectiveSettings();

  /** Why checkpoints must not be so far apart, with the next step; null if they may. */
  default @Nullable String refusalOfCheckpointGap(Duration gap) {
    return null;
  }

  /** Why a feed's state would not fit other settings, with the next step; null if it would. */
  default @Nullable String refusalOfChangeTo(Destination next) {
    return null;
  }

  /**
   * Why it cannot take a table's changes in key ranges, with no order among them; null if it can.
   */
  default @Nullable String refusalOfRanges() {
    return name() + " needs a table's changes in commit order";
  }

  default RangeUse rangeUse() {
    return RangeUse.APART_IN_SHARDS;
  }

  /** Whether on request several subtasks write a table's changes, each those of some partitions. */
  default boolean spreadsByPartition(TableDefinition table) {
    return false;
  }

  /** Whether a backfill empties the table first, as {@link ReloadRule#reloadsToBackfill} says. */
  default boolean emptiesToBackfill(TableDefinition table) {
    return false;
  }

  /**
   * A dry run that changes nothing, and reports where it could throw.
   *
   * @param gcTtl how long a stopped feed stays restorable
   */
  Review check(Collection<TableDefinition> tables, Duration gcTtl) throws InterruptedException;

  /** What {@link #prepare} would warn of, for a command line that cannot see the job's output. */
  default List<String> warnings(Supplier<Collection<TableDefinition>> tables)
      throws InterruptedException {
    return List.of();
  }

  /**
   * Checks and sets up what a job needs, as it is submitted.
   *
   * @throws DestinationException to refuse the job
   */
  DestinationSink prepare(Feed feed, Start start, Consumer<String> warnings)
      throws DestinationException, InterruptedException;

  /**
   * For {@code tideline verify}.
   *
   * @throws DestinationException if it has no copy to compare, or cannot be reached
   * @throws TimeoutException if the copy does not come to stand at one timestamp in time
   */
  default Copy openCopy(Copy.Request request)
      throws DestinationException, InterruptedException, TimeoutException {
    throw new DestinationException(
        "%s holds no tables that could be compared. verify works for mysql://, tidb:// and iceberg://."
            .formatted(name()),
        true);
  }

  /**
   * Cleans up after a removed feed whose job has ended. What it delivered stays. Returns whether
   * there was anything to clean up.
   *
   * @throws DestinationException saying what is left behind
   */
  boolean remove(String feedId) throws DestinationException, InterruptedException;

  /**
   * Cleans up after a first start that failed, and whose job has ended. The start may have been
   * refused because another feed has this id, so only what the job of this epoch wrote may go.
   *
   * @throws DestinationException saying what is left behind
   */
  default void withdraw(String feedId, long epoch)
      throws DestinationException, InterruptedException {}
}
