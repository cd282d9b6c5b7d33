package io.tideline.kafka.format;

import io.tideline.formats.protocol.Payload;
import io.tideline.kafka.config.ClientSettings;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.record.MemoryRecords;
import org.apache.kafka.common.record.SimpleRecord;

/** How large a message may be for {@code max-message-bytes} and for its topic. */
public final class SizeLimit {
  /**
   * What TiCDC adds to a key and value, and takes off a topic's limit. The same rows count as
   * large.
   */
  private static final int RECORD_OVERHEAD = 36;

  private static final int BATCH_OVERHEAD = 128;

  private final ClientSettings client;
  private final Topic topic;
  private final long surely;

  SizeLimit(ClientSettings client, Topic topic) {
    this.client = client;
    this.topic = topic;
    surely =
        (long) Math.min(client.maxMessageBytes(), topic.maxBatchBytes() - BATCH_OVERHEAD)
            - RECORD_OVERHEAD;
  }

  /** The {@code max.message.bytes} with which a topic takes all that the feed may send. */
  public static int neededOfTopics(ClientSettings client) {
    return (int) Math.min(Integer.MAX_VALUE, (long) client.maxMessageBytes() + BATCH_OVERHEAD);
  }

  boolean surelyAdmits(Payload payload) {
    return payload.size() <= surely;
  }

  boolean admits(Payload payload) {
    return admits(payload, false);
  }

  /** The broker measures a batch after the producer's compression, so a large message is tried. */
  boolean admits(Payload payload, boolean existing) {
    if (surelyAdmits(payload)) {
      return true;
    }
    return !exceedsSetting(payload)
        && MemoryRecords.withRecords(
                    Compression.of(client.compression()).build(),
                    new SimpleRecord(
                        0,
                        payload.key(),
                        payload.value(),
                        KafkaMessage.headers(existing).toArray(Header[]::new)))
                .sizeInBytes()
            <= topic.maxBatchBytes();
  }

  /** Continues a sentence about the message, and ends inside the next. */
  String complaint(Payload payload) {
    String limit =
        exceedsSetting(payload)
            ? "max-message-bytes (" + client.maxMessageBytes() + ")"
            : "the max.message.bytes of topic " + topic.name() + " (" + topic.maxBatchBytes() + ")";
    return "makes a message of "
        + (payload.size() + RECORD_OVERHEAD)
        + " bytes, too large for "
        + limit
        + ". Raise that";
  }

  private boolean exceedsSetting(Payload payload) {
    return payload.size() + RECORD_OVERHEAD > client.maxMessageBytes();
  }
}
