package io.tideline.kafka.spread;

import io.tideline.codec.CodecException;
import io.tideline.codec.schema.TableInfo;
import io.tideline.codec.text.TextBuffer;
import io.tideline.core.delivery.BatchDecoder;
import io.tideline.core.delivery.ChangeBatch;
import io.tideline.core.delivery.Recent;
import io.tideline.core.delivery.TableSchema;
import io.tideline.core.rules.Dispatcher;
import io.tideline.formats.protocol.ProtocolName;
import io.tideline.formats.protocol.RowEncoder;
import io.tideline.kafka.config.SinkSettings;
import io.tideline.kafka.delivery.MessageFormats;
import io.tideline.kafka.format.MessageFormat;
import io.tideline.kafka.format.TablePlan;
import io.tideline.kafka.format.Topic;
import io.tideline.state.BlockBuilder;
import io.tideline.state.RowCursor;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.function.Consumer;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.util.Collector;

/**
 * Deals a name's rows to the writers by their partition, still in TiKV's bytes. All that the name
 * sends to one partition goes through one writer, its DDL too, so every order that is promised
 * holds without a barrier. It has no state: a checkpoint orders the writers before and after a
 * rescale.
 */
public final class Spreader extends RichFlatMapFunction<ChangeBatch, Parcel> {
  private static final long serialVersionUID = 1L;

  private final MessageFormats formats;
  private transient MessageFormat format;
  private transient BatchDecoder<Integer> decoder;
  private transient Map<String, Version> versions;
  private transient int own;
  private transient int writers;

  private record Version(long schemaTs, Topic topic, OptionalInt onlyPartition) {}

  @SuppressWarnings("NullAway.Init") // Flink calls open first.
  private Spreader(MessageFormats formats) {
    this.formats = formats;
  }

  /**
   * Whether any table can gain. The simple protocol's bootstraps, and the numbers of rows in their
   * transaction, need all of a table's rows in one place.
   */
  public static boolean suits(SinkSettings settings) {
    return settings.format().protocol() != ProtocolName.SIMPLE
        && settings.topics().transactionTopic() == null
        && settings.rules().dispatchers().stream()
            .anyMatch(rule -> rule.by() != Dispatcher.By.TABLE);
  }

  public static DataStream<Parcel> spread(DataStream<ChangeBatch> batches, MessageFormats formats) {
    return batches
        .flatMap(new Spreader(formats), Parcel.TYPE)
        .name("Partitions")
        .uid("tideline-kafka-partitions")
        .partitionCustom((Integer writer, int count) -> writer % count, Parcel::writer);
  }

  @Override
  public void open(OpenContext context) {
    format = formats.create();
    versions = new Recent<>(Recent.TABLES);
    own = getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
    writers = getRuntimeContext().getTaskInfo().getNumberOfParallelSubtasks();
    TextBuffer scratch = new TextBuffer();
    decoder =
        new BatchDecoder<>(
            (database, table, existing, none) -> {
              TablePlan plan = format.planOf(database, table);
              int partitions = formats.topics().get(plan.route()).partitions();
              return (commitTs, before, after, out) ->
                  out.accept(
                      plan.partitioner()
                          .partition(
                              commitTs, RowEncoder.latest(before, after), partitions, scratch));
            },
            formats.settings().rules(),
            formats.feed().decoding(),
            Recent.TABLES);
  }

  @Override
  public void flatMap(ChangeBatch batch, Collector<Parcel> out) {
    if (!batch.rows().isEmpty()) {
      Version version = versionOf(batch);
      if (batch.existing()) {
        // The source has spread these already, and they have no order.
        out.collect(new Parcel.Rows(own, version.topic, batch.only(batch.rows())));
      } else if (version.onlyPartition.isPresent()) {
        out.collect(
            new Parcel.Rows(
                writerOf(version.onlyPartition.getAsInt()),
                version.topic,
                batch.only(batch.rows())));
      } else {
        deal(batch, version.topic, out);
      }
    }
    if (batch.change() != null) {
      format.encode(
          batch.withoutRows(),
          message -> out.collect(new Parcel.Encoded(writerOf(message.partition()), message)));
    }
  }

  private void deal(ChangeBatch batch, Topic topic, Collector<Parcel> out) {
    Map<Integer, BlockBuilder> hands = new HashMap<>();
    RowCursor row = batch.rows().cursor();
    Consumer<Integer> toPartition =
        partition -> {
          hands.computeIfAbsent(writerOf(partition), unused -> new BlockBuilder()).add(row.copy());
          row.advance();
        };
    decoder.decode(batch, position -> toPartition);
    hands.forEach(
        (writer, rows) -> out.collect(new Parcel.Rows(writer, topic, batch.only(rows.build()))));
  }

  /** Preparing the encoder registers an Avro schema, which the writers could do out of order. */
  private Version versionOf(ChangeBatch batch) {
    TableSchema schema = Objects.requireNonNull(batch.schema());
    Version known = versions.get(batch.name());
    if (known == null || known.schemaTs != schema.ts()) {
      try {
        TablePlan plan =
            format.planOf(
                schema.definition().database(), TableInfo.parse(schema.definition().json()));
        Topic topic = formats.topics().get(plan.route());
        known =
            new Version(schema.ts(), topic, plan.partitioner().onlyPartition(topic.partitions()));
        format.protocol().forTable(plan.view(), known.topic.name());
      } catch (CodecException e) {
        throw formats.feed().decoding().badTable(batch.name(), e);
      }
      versions.put(batch.name(), known);
    }
    return known;
  }

  private int writerOf(int partition) {
    return (own + partition) % writers;
  }
}
