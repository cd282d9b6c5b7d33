package io.tideline.kafka.transaction;

import io.tideline.core.delivery.ChangeBatch;
import io.tideline.formats.debezium.Debezium;
import io.tideline.formats.debezium.TransactionBlock;
import io.tideline.kafka.delivery.MessageFormats;
import io.tideline.kafka.format.KafkaMessage;
import io.tideline.kafka.format.MessageFormat;
import io.tideline.state.Position;
import java.io.IOException;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/** Encodes batches with each row numbered in its transaction, and reports how many it has sent. */
final class RowNumbering extends KeyedProcessFunction<String, ChangeBatch, KafkaMessage> {
  static final OutputTag<Tally> TALLIES = new OutputTag<>("tallies", Tally.TYPE);

  private static final long serialVersionUID = 1L;

  private final MessageFormats formats;
  private transient MessageFormat format;
  private transient TransactionBlock block;

  /** All that the name has sent of a transaction that its next batch may continue. */
  private transient ValueState<byte[]> unfinished;

  /** The transaction in hand, with the rows that earlier batches had of it. */
  private transient @Nullable Tally current;

  @SuppressWarnings("NullAway.Init") // Flink calls open first.
  RowNumbering(MessageFormats formats) {
    this.formats = formats;
  }

  @Override
  public void open(OpenContext context) {
    format = formats.create();
    block = ((Debezium) format.protocol()).transactionBlock();
    unfinished =
        getRuntimeContext()
            .getState(
                new ValueStateDescriptor<>("unfinished", BytePrimitiveArraySerializer.INSTANCE));
  }

  @Override
  public void processElement(ChangeBatch batch, Context context, Collector<KafkaMessage> out)
      throws Exception {
    try {
      if (batch.existing()) {
        format.encode(batch, out::collect);
      } else {
        encodeChanges(batch, context, out);
      }
    } catch (Exception e) {
      throw formats.feed().listener().noting(e);
    }
  }

  private void encodeChanges(ChangeBatch batch, Context context, Collector<KafkaMessage> out)
      throws IOException {
    byte[] stored = unfinished.value();
    Tally earlier = stored == null ? null : Tally.FORMAT.unpack(stored);
    format.encode(batch, row -> moveTo(row, earlier, context), out::collect);
    Tally last = current == null ? earlier : report(current, context);
    if (last != null && last.commitTs() > batch.completeThrough()) {
      unfinished.update(Tally.FORMAT.pack(last));
    } else if (stored != null) {
      unfinished.clear();
    }
  }

  private void moveTo(Position row, @Nullable Tally earlier, Context context) {
    if (current != null) {
      if (current.isOf(row)) {
        return;
      }
      report(current, context);
    }
    long sent = earlier != null && earlier.isOf(row) ? earlier.rows() : 0;
    current = new Tally(row.commitTs(), row.startTs(), "", sent);
    block.begin(row.commitTs(), row.startTs(), sent);
  }

  /** Reports this batch's share of a transaction, and returns all that the name has sent of it. */
  private Tally report(Tally begun, Context context) {
    long added = block.count() - begun.rows();
    context.output(
        TALLIES, new Tally(begun.commitTs(), begun.startTs(), block.collection(), added));
    block.end();
    current = null;
    return new Tally(begun.commitTs(), begun.startTs(), block.collection(), block.count());
  }
}
