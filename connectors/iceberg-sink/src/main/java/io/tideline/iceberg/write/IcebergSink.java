package io.tideline.iceberg.write;

import io.tideline.codec.catalog.ReloadRule;
import io.tideline.core.delivery.ChangeBatch;
import io.tideline.core.destination.Confirmation;
import io.tideline.core.destination.DestinationControl;
import io.tideline.core.destination.DestinationSink;
import io.tideline.core.destination.Feed;
import io.tideline.iceberg.config.IcebergSettings;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.transformations.TwoInputTransformation;

/** A class of its own, since the command line loads the destination without Flink's runtime. */
public record IcebergSink(String name, Feed feed, IcebergSettings settings)
    implements DestinationSink {
  @Override
  public ReloadRule reloadRule() {
    return new Reloads(settings);
  }

  @Override
  public void attach(DataStream<ChangeBatch> batches, Coordinator coordinator) {
    // The submission has inspected the catalog, which may have been in the JobManager.
    Leftovers.release(Thread.currentThread().getContextClassLoader());
    KeySelector<Arrival, String> byName = Arrival::name;
    SingleOutputStreamOperator<Confirmation> confirmations =
        batches
            .flatMap(new Arrivals(new Reloads(settings)), Arrival.TYPE)
            .name(name + " entries")
            .uid("tideline-iceberg-entries")
            .keyBy(byName, Types.STRING)
            .connect(coordinator.globalCheckpoints().broadcast())
            .transform(name, Confirmation.TYPE, new IcebergOperator(feed, settings))
            .uid("tideline-iceberg");
    // Flink gives an operator keyed state by itself only if both of its inputs are keyed.
    @SuppressWarnings("unchecked")
    var operator =
        (TwoInputTransformation<Arrival, Long, Confirmation>) confirmations.getTransformation();
    operator.setStateKeySelectors(byName, null);
    operator.setStateKeyType(Types.STRING);
    coordinator.listenTo(confirmations, report -> report, Control::new);
  }

  /** Readers find the feed's progress in the tables themselves. */
  private static final class Control implements DestinationControl {}
}
