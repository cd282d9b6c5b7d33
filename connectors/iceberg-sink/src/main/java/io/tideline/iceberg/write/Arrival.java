package io.tideline.iceberg.write;

import io.tideline.iceberg.backlog.Entry;
import io.tideline.state.format.Fields;
import io.tideline.state.format.StreamType;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/**
 * What goes to the subtask that publishes a table name.
 *
 * @param completeThrough no later arrival of the name has a row committed at or below this
 */
record Arrival(String name, List<Entry> entries, long completeThrough) {
  /** In place of {@code completeThrough}: the name has left the feed. */
  static final long LEFT = Long.MAX_VALUE;

  static final TypeInformation<Arrival> TYPE =
      new StreamType<>(
          Arrival.class,
          (arrival, out) -> {
            Fields.writeString(arrival.name, out);
            Fields.writeList(arrival.entries, Entry::write, out);
            out.writeLong(arrival.completeThrough);
          },
          in ->
              new Arrival(Fields.readString(in), Fields.readList(Entry::read, in), in.readLong()));
}
