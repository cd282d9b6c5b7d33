package io.tideline.core.blackhole;

import io.tideline.core.Decoding;
import io.tideline.core.delivery.ChangeBatch;
import io.tideline.core.destination.Confirmation;
import io.tideline.core.destination.DestinationControl;
import io.tideline.core.destination.DestinationSink;
import org.apache.flink.streaming.api.datastream.DataStream;

/** A class of its own, since the command line loads the destination without Flink's runtime. */
record DiscardingSink(String name, Decoding decoding) implements DestinationSink {
  @Override
  public void attach(DataStream<ChangeBatch> batches, Coordinator coordinator) {
    coordinator.listenTo(
        batches
            .transform(name, Confirmation.TYPE, new DiscardOperator(decoding))
            .uid("tideline-blackhole"),
        report -> report,
        NoControl::new);
  }

  private static final class NoControl implements DestinationControl {}
}
