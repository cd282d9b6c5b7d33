package io.tideline.kafka.delivery;

import io.tideline.kafka.config.SinkUri;
import java.io.Serializable;
import java.util.OptionalLong;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.producer.ProducerConfig;

/**
 * Where one submission of a feed writes.
 *
 * @param epoch PD's time at the submission, which keeps its transactional ids apart from all others
 */
public record KafkaTarget(SinkUri uri, String feedId, long epoch) implements Serializable {
  private static final int BATCH_BYTES = 128 << 10;
  private static final long BUFFER_BYTES = 32 << 20;

  String transactionalIdPrefix() {
    return feedPrefix() + epoch;
  }

  /** The epoch in a transactional id of this feed; empty for anyone else's. */
  OptionalLong epochOf(String transactionalId) {
    Matcher id =
        Pattern.compile(Pattern.quote(feedPrefix()) + "(\\d{1,18})-\\d+-\\d+")
            .matcher(transactionalId);
    return id.matches() ? OptionalLong.of(Long.parseLong(id.group(1))) : OptionalLong.empty();
  }

  Properties producerProperties() {
    Properties properties = new Properties();
    properties.put(ProducerConfig.BOOTSTRAP_SERVERS_CONFIG, uri.bootstrapServers());
    properties.put(ProducerConfig.COMPRESSION_TYPE_CONFIG, uri.compression());
    properties.put(ProducerConfig.BATCH_SIZE_CONFIG, "" + BATCH_BYTES);
    properties.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, "" + uri.maxMessageBytes());
    properties.put(
        ProducerConfig.BUFFER_MEMORY_CONFIG, "" + Math.max(BUFFER_BYTES, uri.maxMessageBytes()));
    properties.put(
        ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, "" + uri.transactionTimeout().toMillis());
    return properties;
  }

  Admin admin() {
    String timeout = "" + uri.dialTimeout().toMillis();
    Properties properties = new Properties();
    properties.put(AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG, uri.bootstrapServers());
    properties.put(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, timeout);
    properties.put(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, timeout);
    return Admin.create(properties);
  }

  /** A feed id has no dot, so this starts no other feed's ids. */
  private String feedPrefix() {
    return "tideline-" + feedId + ".";
  }
}
