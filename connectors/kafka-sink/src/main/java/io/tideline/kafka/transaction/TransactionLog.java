package io.tideline.kafka.transaction;

import io.tideline.formats.debezium.Debezium;
import io.tideline.formats.protocol.FormatSettings;
import io.tideline.formats.protocol.Payload;
import io.tideline.kafka.format.KafkaMessage;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Adds up each transaction's tallies, and announces it once the global checkpoint has passed it.
 * Tallies wait in keyed state, under the span of about a second that they were committed in, so a
 * long load fills the disk and not the heap. There is one subtask.
 */
final class TransactionLog extends AbstractStreamOperator<KafkaMessage>
    implements OneInputStreamOperator<Tally, KafkaMessage>, BoundedOneInput {
  private static final long serialVersionUID = 1L;

  /** A TSO's 18 logical bits, and 10 of its milliseconds. Savepoints hold the keys made so. */
  private static final int SPAN_BITS = 28;

  /** After so many, Flink's checkpoints get a turn. */
  private static final int TRANSACTIONS_PER_TURN = 20_000;

  private static final Comparator<Tally> COMMIT_ORDER =
      Comparator.comparingLong(Tally::commitTs).thenComparingLong(Tally::startTs);

  private final String topic;
  private final FormatSettings settings;

  private transient Debezium protocol;
  private transient ListState<byte[]> tallies;
  private transient ListState<Long> storedSpans;
  private transient NavigableSet<Long> spans;
  private transient long globalCheckpoint;
  private transient boolean turnAsked;

  @SuppressWarnings("NullAway.Init") // Flink calls initializeState first.
  TransactionLog(String topic, FormatSettings settings) {
    this.topic = topic;
    this.settings = settings;
  }

  static long spanOf(Tally tally) {
    return tally.commitTs() >>> SPAN_BITS;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    protocol = new Debezium(settings);
    tallies =
        context
            .getKeyedStateStore()
            .getListState(
                new ListStateDescriptor<>("tallies", BytePrimitiveArraySerializer.INSTANCE));
    storedSpans =
        context
            .getOperatorStateStore()
            .getListState(new ListStateDescriptor<>("spans", LongSerializer.INSTANCE));
    spans = new TreeSet<>();
    storedSpans.get().forEach(spans::add);
  }

  @Override
  public void processElement(StreamRecord<Tally> record) throws Exception {
    Tally tally = record.getValue();
    if (tally.isGlobalCheckpoint()) {
      globalCheckpoint = Math.max(globalCheckpoint, tally.commitTs());
      takeTurn();
    } else {
      tallies.add(Tally.FORMAT.pack(tally));
      spans.add(spanOf(tally));
    }
  }

  @Override
  public void endInput() throws Exception {
    announce(Long.MAX_VALUE);
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    storedSpans.update(List.copyOf(spans));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Flink fails the task if a timer throws.
  private void takeTurn() throws Exception {
    if (announce(TRANSACTIONS_PER_TURN) && !turnAsked) {
      turnAsked = true;
      getProcessingTimeService()
          .registerTimer(
              getProcessingTimeService().getCurrentProcessingTime(),
              time -> {
                turnAsked = false;
                takeTurn();
              });
    }
  }

  /** Returns whether it has stopped at the limit. */
  private boolean announce(long limit) throws Exception {
    long announced = 0;
    for (Long span = spans.ceiling(0L);
        span != null && span <= globalCheckpoint >>> SPAN_BITS;
        span = spans.higher(span)) {
      if (announced >= limit) {
        return true;
      }
      announced += announceSpan(span);
    }
    return false;
  }

  private int announceSpan(long span) throws Exception {
    setCurrentKey(span);
    Map<Tally, Map<String, Long>> whole = new TreeMap<>(COMMIT_ORDER);
    List<byte[]> later = new ArrayList<>();
    for (byte[] stored : tallies.get()) {
      Tally tally = Tally.FORMAT.unpack(stored);
      if (tally.commitTs() > globalCheckpoint) {
        later.add(stored);
      } else {
        whole
            .computeIfAbsent(tally, first -> new TreeMap<>())
            .merge(tally.collection(), tally.rows(), Long::sum);
      }
    }
    tallies.update(later);
    if (later.isEmpty()) {
      spans.remove(span);
    }
    whole.forEach(
        (transaction, counts) -> {
          for (Payload payload :
              protocol.boundaries(transaction.commitTs(), transaction.startTs(), counts)) {
            output.collect(
                new StreamRecord<>(new KafkaMessage(topic, 0, payload.key(), payload.value())));
          }
        });
    return whole.size();
  }
}
