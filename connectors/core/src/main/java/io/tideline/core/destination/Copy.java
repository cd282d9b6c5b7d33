package io.tideline.core.destination;

import io.tideline.codec.row.Row;
import io.tideline.codec.schema.ColumnType;
import io.tideline.core.rules.TableView;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** What a destination holds of a feed at one of TiDB's timestamps, while the feed goes on. */
public interface Copy extends AutoCloseable {
  /**
   * @param readers how many threads will read at once
   * @param patience how long to wait for the feed to stand at one timestamp
   * @param now gives PD's time
   * @param progress hears what is being waited for
   */
  record Request(
      String feedId,
      int readers,
      Duration patience,
      LongSupplier now,
      Consumer<String> progress,
      Checkpoints checkpoints) {}

  /**
   * @param ts up to which the destination has confirmed every change; zero if that is not known
   * @param moving whether a job of the feed is running
   */
  record Checkpoint(long ts, boolean moving) {}

  /** Asks for the feed's checkpoint, for a destination that does not store it. */
  interface Checkpoints {
    Checkpoint current() throws IOException, InterruptedException;
  }

  /** It has every change up to here. The copy {@link #of} one table has none beyond its own. */
  long ts();

  /**
   * The copy of one table, which needs no closing. Where tables are committed one by one, it may
   * stand at a later timestamp.
   */
  default Copy of(TableView table) throws DestinationException {
    return this;
  }

  /** A value of TiDB that is not NULL, in the form in which {@link #read} gives an equal one. */
  byte[] spell(Row row, int place, ColumnType type);

  /**
   * Hands over each row as its shown columns, with null for NULL. Returns why the table cannot be
   * read as it is defined, or null. A DDL after {@link #ts} may show in the result.
   */
  @Nullable String read(TableView table, Consumer<byte[][]> rows)
      throws DestinationException, InterruptedException;

  @Override
  void close();
}
