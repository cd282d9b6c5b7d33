package io.tideline.kafka.delivery;

import io.tideline.core.delivery.ChangeBatch;
import io.tideline.core.destination.Feed;
import io.tideline.core.destination.Upstream;
import io.tideline.kafka.config.SinkSettings;
import io.tideline.kafka.format.Encoder;
import io.tideline.kafka.format.MessageFormat;
import io.tideline.kafka.format.Topics;
import java.util.List;
import org.apache.flink.api.connector.sink2.WriterInitContext;

/** Makes a feed's {@link MessageFormat} in each subtask that encodes. */
public record MessageFormats(SinkSettings settings, Feed feed, KafkaTopics topics)
    implements KafkaChangeSink.Encoders<ChangeBatch> {
  public MessageFormat create() {
    return create(topics);
  }

  /** One that finds the topics of rows elsewhere. */
  public MessageFormat create(Topics known) {
    return new MessageFormat(
        settings,
        feed.decoding(),
        known,
        new TopicGuard(topics, feed.upstream(), settings.routes(), feed.epoch()));
  }

  @Override
  public Encoder<ChangeBatch> forWriter(WriterInitContext context) {
    MessageFormat format = create();
    if (context.getRestoredCheckpointId().isPresent()) {
      Upstream upstream = feed.upstream();
      boolean first = context.getTaskInfo().getIndexOfThisSubtask() == 0;
      format.resume(
          () ->
              first
                  ? upstream.tablesAt(Math.min(upstream.confirmed(), upstream.now()))
                  : List.of());
    }
    return format;
  }
}
