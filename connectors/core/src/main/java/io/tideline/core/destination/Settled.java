package io.tideline.core.destination;

import io.tideline.state.format.StreamType;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/**
 * How far a completed Flink checkpoint holds the batches.
 *
 * @param globalCheckpoint for every name
 * @param ts for every name that is not loading
 * @param isLast whether the feed will get no further
 */
public record Settled(long globalCheckpoint, long ts, boolean isLast) {
  public static final TypeInformation<Settled> TYPE =
      new StreamType<>(
          Settled.class,
          (settled, out) -> {
            out.writeLong(settled.globalCheckpoint);
            out.writeLong(settled.ts);
            out.writeBoolean(settled.isLast);
          },
          in -> new Settled(in.readLong(), in.readLong(), in.readBoolean()));
}
