package io.tideline.kafka.transaction;

import io.tideline.core.delivery.ChangeBatch;
import io.tideline.kafka.config.SinkSettings;
import io.tideline.kafka.delivery.MessageFormats;
import io.tideline.kafka.format.KafkaMessage;
import io.tideline.state.format.StreamType;
import java.util.Objects;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamUtils;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;

/** The operators that go before the writers of a feed with a {@code transaction-topic}. */
public final class TransactionMetadata {
  private static final StreamType<KafkaMessage> MESSAGE =
      new StreamType<>(KafkaMessage.class, KafkaMessage::write, KafkaMessage::read);

  private TransactionMetadata() {}

  /** Each table's messages stay on their subtask, and all announcements go to the first. */
  public static DataStream<KafkaMessage> encode(
      DataStream<ChangeBatch> batches, DataStream<Long> globalCheckpoints, MessageFormats formats) {
    SinkSettings settings = formats.settings();
    SingleOutputStreamOperator<KafkaMessage> rows =
        DataStreamUtils.reinterpretAsKeyedStream(batches, ChangeBatch::key, Types.STRING)
            .process(new RowNumbering(formats), MESSAGE)
            .name("Row numbers")
            .uid("tideline-kafka-row-numbers");
    DataStream<Tally> progress =
        globalCheckpoints
            .map(Tally::wholeThrough, Tally.TYPE)
            .name("Whole transactions")
            .uid("tideline-kafka-whole-transactions");
    DataStream<KafkaMessage> announcements =
        rows.getSideOutput(RowNumbering.TALLIES)
            .union(progress)
            .keyBy(TransactionLog::spanOf, Types.LONG)
            .transform(
                "Transaction topic",
                MESSAGE,
                new TransactionLog(
                    Objects.requireNonNull(settings.topics().transactionTopic()),
                    settings.format()))
            .uid("tideline-kafka-transactions")
            .forceNonParallel();
    return rows.forward().union(announcements.global());
  }
}
