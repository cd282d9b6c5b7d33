package io.tideline.kafka.delivery;

import io.tideline.core.destination.Findings;
import io.tideline.kafka.config.SinkSettings;
import io.tideline.kafka.format.SizeLimit;
import java.util.Map;
import org.apache.kafka.common.config.TopicConfig;

/** Holds the feed's and the topics' limits on a message against TiDB's on a row. */
record SizeReview(SinkSettings settings, Findings report) {
  /** The default of {@code txn-entry-size-limit}. A server's own is in its config file. */
  private static final int TIDB_ROW_BYTES = 6 << 20;

  private static final String TIDB =
      "TiDB takes rows of %d bytes by default (txn-entry-size-limit)".formatted(TIDB_ROW_BYTES);

  void ofFeed() {
    int limit = settings.client().maxMessageBytes();
    String facts = "max-message-bytes is %d, and %s.".formatted(limit, TIDB);
    if (settings.large().sendKey()) {
      report.ok("Message size", facts + " A larger message is replaced by its row's key.");
    } else if (limit < TIDB_ROW_BYTES) {
      report.warning(
          "Message size",
          facts + " A larger message ends the feed. Raise it, or set large-message-handle-option.");
    } else {
      report.ok("Message size", facts + " An update's message can hold its row twice.");
    }
  }

  void ofTopic(String subject, Map<String, String> config) {
    String limit = config.get(TopicConfig.MAX_MESSAGE_BYTES_CONFIG);
    int needed = SizeLimit.neededOfTopics(settings.client());
    if (limit != null && Integer.parseInt(limit) < needed && !settings.large().sendKey()) {
      report.warning(
          subject,
          "Its max.message.bytes of %s is below the feed's limit, and %s. A larger message ends the feed. Raise it to %d."
              .formatted(limit, TIDB, needed));
    }
  }
}
