package io.tideline.job;

import io.tideline.job.coordinator.CatalogRoutes;
import io.tideline.job.coordinator.GcCoordinator;
import io.tideline.job.coordinator.SafePointAdvice;
import io.tideline.kafka.KafkaMessage;
import io.tideline.kafka.delivery.KafkaChangeSink;
import io.tideline.kafka.delivery.KafkaTarget;
import io.tideline.kafka.delivery.KafkaTopics;
import io.tideline.kafka.delivery.TopicGuard;
import io.tideline.kafka.format.MessageFormat;
import io.tideline.source.SourceSettings;
import io.tideline.source.TidbSource;
import io.tideline.source.event.FeedEvent;
import io.tideline.source.event.FeedEventTypes;
import io.tideline.source.event.Progress;
import io.tideline.source.lifecycle.RunJournal;
import io.tideline.source.table.Decoding;
import io.tideline.source.table.TableOperator;
import io.tideline.state.format.Fields;
import io.tideline.state.format.StreamType;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The operators of a feed. Savepoints know them by their uids, which must never change. */
final class FeedGraph {
  private static final TypeInformation<KafkaMessage> MESSAGE =
      new StreamType<>(
          KafkaMessage.class,
          (message, out) -> {
            out.writeUTF(message.topic());
            out.writeInt(message.partition());
            Fields.writeOptional(message.key(), Fields::writeBytes, out);
            Fields.writeOptional(message.value(), Fields::writeBytes, out);
          },
          in ->
              new KafkaMessage(
                  in.readUTF(),
                  in.readInt(),
                  Fields.readOptional(Fields::readBytes, in),
                  Fields.readOptional(Fields::readBytes, in)));

  private FeedGraph() {}

  static void build(
      StreamExecutionEnvironment env,
      SourceSettings source,
      Decoding decoding,
      KafkaTarget kafka,
      KafkaTopics topics) {
    TopicGuard guard = new TopicGuard(topics, new CatalogRoutes(source, kafka.settings()));
    MessageFormat format = new MessageFormat(kafka.settings(), decoding.zone(), topics, guard);
    RunJournal journal = source.launch().journal();
    SingleOutputStreamOperator<KafkaMessage> messages =
        env.fromSource(
                new TidbSource(source),
                WatermarkStrategy.noWatermarks(),
                "TiKV change log",
                FeedEventTypes.EVENT)
            .uid("tideline-source")
            .keyBy(FeedEvent::key, Types.STRING)
            .process(new TableOperator<>(format, decoding, journal), MESSAGE)
            .name("Tables")
            .uid("tideline-tables");
    DataStream<Progress> progress = messages.getSideOutput(TableOperator.PROGRESS);
    KafkaChangeSink sink =
        new KafkaChangeSink(
            kafka,
            journal::noting,
            new SafePointAdvice(source),
            commits ->
                progress
                    .global()
                    .connect(commits.global())
                    .transform("GC coordinator", Types.VOID, new GcCoordinator(source, kafka))
                    .uid("gc-coordinator")
                    .forceNonParallel());
    messages.sinkTo(sink).name("Kafka").uid("tideline-kafka");
  }
}
