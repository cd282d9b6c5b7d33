package io.tideline.kafka.spread;

import io.tideline.kafka.delivery.MessageFormats;
import io.tideline.kafka.format.Encoder;
import io.tideline.kafka.format.KafkaMessage;
import io.tideline.kafka.format.MessageFormat;
import io.tideline.kafka.format.Topic;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Encodes what the {@link Spreader} has dealt to one writer. Belongs to one thread. */
public final class ParcelEncoder implements Encoder<Parcel> {
  private final MessageFormat format;

  /** That of the rows in hand. */
  private @Nullable Topic topic;

  public ParcelEncoder(MessageFormats formats) {
    format = formats.create(route -> Objects.requireNonNull(topic));
  }

  @Override
  public void encode(Parcel parcel, Consumer<KafkaMessage> out) {
    if (parcel instanceof Parcel.Rows rows) {
      topic = rows.topic();
      format.encode(rows.batch(), out);
    } else {
      out.accept(((Parcel.Encoded) parcel).message());
    }
  }
}
