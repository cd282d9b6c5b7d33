package io.tideline.kafka.spread;

import io.tideline.core.delivery.BatchTypes;
import io.tideline.core.delivery.ChangeBatch;
import io.tideline.kafka.format.KafkaMessage;
import io.tideline.kafka.format.Topic;
import io.tideline.state.format.Fields;
import io.tideline.state.format.StreamType;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/** What the {@link Spreader} hands to one writer. Never stored. */
public sealed interface Parcel {
  TypeInformation<Parcel> TYPE = new StreamType<>(Parcel.class, Parcel::write, Parcel::read);

  /** The subtask that it goes to. */
  int writer();

  /**
   * Rows that are yet to be encoded.
   *
   * @param topic as the spreader knows it, so that both find the same partitions
   */
  record Rows(int writer, Topic topic, ChangeBatch batch) implements Parcel {}

  /** A DDL's message. */
  record Encoded(int writer, KafkaMessage message) implements Parcel {}

  private static void write(Parcel parcel, DataOutput out) throws IOException {
    out.writeInt(parcel.writer());
    out.writeBoolean(parcel instanceof Rows);
    if (parcel instanceof Rows rows) {
      Fields.writeString(rows.topic.name(), out);
      out.writeInt(rows.topic.partitions());
      out.writeInt(rows.topic.maxBatchBytes());
      BatchTypes.write(rows.batch, out);
    } else {
      ((Encoded) parcel).message.write(out);
    }
  }

  private static Parcel read(DataInput in) throws IOException {
    int writer = in.readInt();
    return in.readBoolean()
        ? new Rows(
            writer,
            new Topic(Fields.readString(in), in.readInt(), in.readInt()),
            BatchTypes.read(in))
        : new Encoded(writer, KafkaMessage.read(in));
  }
}
