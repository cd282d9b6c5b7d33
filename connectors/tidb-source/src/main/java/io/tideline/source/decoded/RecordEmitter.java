package io.tideline.source.decoded;

import io.tideline.codec.catalog.SchemaChange;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.core.Decoding;
import io.tideline.core.delivery.BatchDecoder;
import io.tideline.core.delivery.ChangeBatch;
import io.tideline.core.rules.TableRules;
import io.tideline.source.event.FeedEvent;
import io.tideline.source.event.SnapshotBatch;
import io.tideline.source.event.TableBatch;
import io.tideline.source.event.TableRetired;
import io.tideline.source.table.Delivery;
import io.tideline.tikv.Tso;
import java.time.ZoneOffset;
import java.util.function.Consumer;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.metrics.MetricGroup;
import org.jspecify.annotations.Nullable;

/** Turns a reader's events into the records of a {@link TableFormat}. Runs on the task thread. */
final class RecordEmitter<T> {
  private final TableFormat<T> format;
  private final boolean timestamps;
  private final SplitDeliveryState state = new SplitDeliveryState();
  private final Delivery delivery;
  private final BatchDecoder<T> decoder;

  /**
   * @param timestamps whether records get their commit time
   */
  RecordEmitter(TableFormat<T> format, boolean timestamps, MetricGroup metrics) {
    this.format = format;
    this.timestamps = timestamps;
    delivery = new Delivery(state, TableRules.NONE, metrics);
    decoder =
        new BatchDecoder<>(
            (database, table, existing, out) ->
                format.forRows(new TableVersion(database, table), existing, out),
            TableRules.NONE,
            new Decoding(ZoneOffset.UTC, true, OptionRemedies.INSTANCE),
            Integer.MAX_VALUE);
  }

  void expect(SchemaChange change) {
    state.expect(change);
  }

  void emit(FeedEvent event, SourceOutput<T> out) throws Exception {
    if (event instanceof TableBatch batch) {
      ChangeBatch delivered = delivery.deliver(batch);
      if (delivered != null) {
        emit(delivered, out);
      }
    } else if (event instanceof SnapshotBatch batch) {
      emit(delivery.deliver(batch), out);
    } else if (event instanceof TableRetired retired) {
      state.retire(retired.name());
    }
  }

  private void emit(ChangeBatch batch, SourceOutput<T> out) {
    decoder.decode(batch, row -> at(row.commitTs(), out));
    SchemaChange change = batch.change();
    if (change != null) {
      TableDefinition before = batch.schema() == null ? null : batch.schema().definition();
      format.step(
          new TableStep(parse(before), parse(change.definition()), change),
          at(change.commitTs(), out));
    }
  }

  private Consumer<T> at(long commitTs, SourceOutput<T> out) {
    return timestamps ? record -> out.collect(record, Tso.millis(commitTs)) : out::collect;
  }

  private static @Nullable TableVersion parse(@Nullable TableDefinition definition) {
    return definition == null ? null : TableVersion.of(definition);
  }
}
