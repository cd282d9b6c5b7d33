package io.tideline.iceberg.verify;

import io.tideline.codec.row.Row;
import io.tideline.codec.schema.ColumnType;
import io.tideline.codec.text.TextBuffer;
import io.tideline.core.destination.Copy;
import io.tideline.core.destination.DestinationException;
import io.tideline.core.rules.TableView;
import io.tideline.iceberg.config.IcebergSettings;
import io.tideline.iceberg.config.Lake;
import io.tideline.iceberg.config.Marks;
import io.tideline.iceberg.types.ColumnMapping;
import io.tideline.iceberg.types.TableMapping;
import io.tideline.iceberg.types.ValueText;
import io.tideline.iceberg.upkeep.LiveRows;
import io.tideline.tikv.Tso;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * The tables as they are once the feed's checkpoint has passed the start of the comparison. An idle
 * table gets no snapshots, so each is compared at its snapshot's timestamp or at the checkpoint,
 * whichever is later. A change that was lost after a table's last snapshot so shows too.
 */
public final class IcebergCopy implements Copy {
  private static final long LOOK_MILLIS = 500;

  private final Lake lake;
  private final long ts;

  /** Null in the copy of all tables, and in that of a table which the catalog lacks. */
  private final @Nullable Table table;

  private IcebergCopy(Lake lake, long ts, @Nullable Table table) {
    this.lake = lake;
    this.ts = ts;
    this.table = table;
  }

  public static Copy open(IcebergSettings settings, Request request)
      throws DestinationException, InterruptedException, TimeoutException {
    Lake lake = settings.catalog().open();
    try {
      return new IcebergCopy(
          lake, awaitCheckpoint(request, request.patience().plus(settings.commitInterval())), null);
    } catch (DestinationException | InterruptedException | TimeoutException | RuntimeException e) {
      lake.close();
      throw e;
    }
  }

  @Override
  public long ts() {
    return ts;
  }

  @Override
  public Copy of(TableView view) throws DestinationException {
    try {
      Table found = lake.find(Lake.identifier(view.database(), view.table().name()));
      if (found != null && found.properties().containsKey(Marks.PARTIAL)) {
        throw new DestinationException(
            "Table %s is still being loaded. Verify once tideline query shows no load."
                .formatted(view.source().quoted()),
            true);
      }
      return new IcebergCopy(lake, found == null ? ts : Math.max(ts, Marks.tsOf(found)), found);
    } catch (RuntimeException e) {
      throw lake.explained(e);
    }
  }

  @Override
  public byte[] spell(Row row, int place, ColumnType type) {
    TextBuffer text = new TextBuffer();
    return spell(ColumnMapping.of(type).reader().read(row, place, text), text);
  }

  @Override
  public @Nullable String read(TableView view, Consumer<byte[][]> rows)
      throws DestinationException {
    if (table == null) {
      return "the catalog has no such table";
    }
    String difference = TableMapping.of(view).differenceFrom(table.schema());
    if (difference != null || table.currentSnapshot() == null) {
      return difference;
    }
    Schema columns =
        new Schema(
            IntStream.of(view.shown())
                .mapToObj(place -> table.schema().asStruct().field(view.column(place).name()))
                .toList());
    TextBuffer text = new TextBuffer();
    try {
      new LiveRows(table, table.currentSnapshot())
          .read(
              columns,
              record -> {
                byte[][] values = new byte[record.size()][];
                Arrays.setAll(
                    values, i -> record.get(i) == null ? null : spell(record.get(i), text));
                rows.accept(values);
              });
      return null;
    } catch (RuntimeException e) {
      throw lake.explained(e);
    }
  }

  @Override
  public void close() {
    lake.close();
  }

  private static byte[] spell(Object value, TextBuffer text) {
    text.clear();
    ValueText.append(value, text);
    return text.toByteArray();
  }

  private static long awaitCheckpoint(Request request, Duration patience)
      throws DestinationException, InterruptedException, TimeoutException {
    long goal = request.now().getAsLong();
    long deadline = System.nanoTime() + patience.toNanos();
    try {
      Checkpoint checkpoint = request.checkpoints().current();
      if (checkpoint.moving()) {
        request
            .progress()
            .accept("Waiting for the feed's checkpoint to pass " + Tso.describe(goal));
      }
      while (checkpoint.moving() && checkpoint.ts() < goal) {
        if (System.nanoTime() - deadline > 0) {
          throw new TimeoutException(
              checkpoint.ts() == 0
                  ? "The feed's checkpoint is not known. Give --flink, so that its job can be asked."
                  : "The feed must finish loading its tables and catch up. Try again then, or give a longer --timeout.");
        }
        Thread.sleep(LOOK_MILLIS);
        checkpoint = request.checkpoints().current();
      }
      if (checkpoint.ts() == 0) {
        throw new DestinationException(
            "Feed %s has no checkpoint to compare the tables at. Resume it, and verify while it runs."
                .formatted(request.feedId()),
            true);
      }
      return checkpoint.ts();
    } catch (IOException e) {
      throw new DestinationException(
          "The feed's checkpoint cannot be read: " + e.getMessage(), false);
    }
  }
}
