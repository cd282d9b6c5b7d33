package io.tideline.kafka.format;

import io.tideline.state.format.Fields;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/**
 * An encoded message and where it goes.
 *
 * @param value null for a tombstone
 * @param existing whether it is a row that was read from its table, and not from the change log
 */
public record KafkaMessage(
    String topic, int partition, byte @Nullable [] key, byte @Nullable [] value, boolean existing) {
  private static final List<Header> EXISTING =
      List.of(new RecordHeader("tideline-existing", "true".getBytes(StandardCharsets.UTF_8)));

  public KafkaMessage(String topic, int partition, byte @Nullable [] key, byte @Nullable [] value) {
    this(topic, partition, key, value, false);
  }

  public static KafkaMessage read(DataInput in) throws IOException {
    return new KafkaMessage(
        Fields.readString(in),
        in.readInt(),
        Fields.readOptional(Fields::readBytes, in),
        Fields.readOptional(Fields::readBytes, in),
        in.readBoolean());
  }

  /** For the network. The form has no version. */
  public void write(DataOutput out) throws IOException {
    Fields.writeString(topic, out);
    out.writeInt(partition);
    Fields.writeOptional(key, Fields::writeBytes, out);
    Fields.writeOptional(value, Fields::writeBytes, out);
    out.writeBoolean(existing);
  }

  public List<Header> headers() {
    return headers(existing);
  }

  static List<Header> headers(boolean existing) {
    return existing ? EXISTING : List.of();
  }
}
