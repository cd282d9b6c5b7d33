package io.tideline.kafka.config;

import static io.tideline.kafka.config.Parameter.AUTO_CREATE_TOPIC;
import static io.tideline.kafka.config.Parameter.DDL_TOPIC;
import static io.tideline.kafka.config.Parameter.PARTITION_NUM;
import static io.tideline.kafka.config.Parameter.REPLICATION_FACTOR;
import static io.tideline.kafka.config.Parameter.SEND_DDL;
import static io.tideline.kafka.config.Parameter.TRANSACTION_TOPIC;

import io.tideline.formats.protocol.ProtocolName;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The topics that no dispatcher chooses, and how to create any.
 *
 * @param main the URI's
 * @param partitionNum null to go by the main topic
 * @param replicationFactor null to go by the broker
 * @param ddlTopic null if a statement goes to its table's topic, or nowhere
 * @param transactionTopic null unless transactions are announced
 */
public record TopicSettings(
    String main,
    @Nullable Integer partitionNum,
    @Nullable Short replicationFactor,
    boolean autoCreate,
    boolean sendDdl,
    @Nullable String ddlTopic,
    @Nullable String transactionTopic)
    implements Serializable {
  static TopicSettings of(SinkUri uri, Options options) {
    boolean sendDdl = options.flag(SEND_DDL) && SEND_DDL.appliesTo(options.protocol);
    if (options.protocol == ProtocolName.DEBEZIUM
        && options.flag(Parameter.TICDC_COMPATIBLE)
        && !options.isGiven(SEND_DDL)
        && !options.isGiven(DDL_TOPIC)) {
      options.notes.add(
          "debezium sends DDL to every partition, which TiCDC's classic architecture does not; for consumers that expect only rows set send-ddl=false, or else send-ddl=true");
    }
    String ddlTopic = options.isGiven(DDL_TOPIC) ? SinkUri.topic(options.given(DDL_TOPIC)) : null;
    return new TopicSettings(
        uri.topic,
        options.isGiven(PARTITION_NUM)
            ? Integer.valueOf(options.positive(PARTITION_NUM, Integer.MAX_VALUE))
            : null,
        options.isGiven(REPLICATION_FACTOR)
            ? Short.valueOf((short) options.positive(REPLICATION_FACTOR, Short.MAX_VALUE))
            : null,
        options.flag(AUTO_CREATE_TOPIC),
        sendDdl,
        sendDdl ? ddlTopic : null,
        transactionTopic(options, uri.topic, ddlTopic));
  }

  private static @Nullable String transactionTopic(
      Options options, String main, @Nullable String ddlTopic) {
    if (!options.isGiven(TRANSACTION_TOPIC) || !TRANSACTION_TOPIC.appliesTo(options.protocol)) {
      return null;
    }
    String topic = SinkUri.topic(options.given(TRANSACTION_TOPIC));
    if (topic.equals(main) || topic.equals(ddlTopic)) {
      throw options.given(TRANSACTION_TOPIC).error("must name a topic that carries nothing else");
    }
    return topic;
  }

  /** The topics that the URI names. */
  public List<String> named() {
    return Stream.concat(fixed().stream(), Stream.ofNullable(transactionTopic)).toList();
  }

  /** Those of them that get watermarks. */
  public List<String> fixed() {
    return ddlTopic == null ? List.of(main) : List.of(main, ddlTopic);
  }

  /** Whether a topic is there for DDL or transactions alone, which need one order. */
  public boolean usesOnePartition(String topic) {
    return (topic.equals(ddlTopic) || topic.equals(transactionTopic)) && !topic.equals(main);
  }
}
