package io.tideline.iceberg.write;

import io.tideline.codec.catalog.ReloadRule;
import io.tideline.codec.schema.Names;
import io.tideline.core.delivery.ChangeBatch;
import io.tideline.core.destination.Confirmation;
import io.tideline.core.destination.DestinationControl;
import io.tideline.core.destination.DestinationSink;
import io.tideline.core.destination.Feed;
import io.tideline.iceberg.config.IcebergSettings;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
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
    DataStream<Arrival> arrivals =
        batches
            .flatMap(new Arrivals(new Reloads(settings)), Arrival.TYPE)
            .name(name + " entries")
            .uid("tideline-iceberg-entries");
    DataStream<Notice> notices =
        keyed(
                arrivals
                    .filter(next -> Names.isRange(next.name()))
                    .name("Ranges")
                    .uid("tideline-iceberg-of-ranges"),
                coordinator.settled(),
                name + " ranges",
                Notice.TYPE,
                new RangeOperator(feed, settings))
            .uid("tideline-iceberg-ranges");
    coordinator.listenTo(
        keyed(
                arrivals
                    .filter(next -> !Names.isRange(next.name()))
                    .name("Whole tables")
                    .uid("tideline-iceberg-of-tables"),
                notices,
                name,
                Confirmation.TYPE,
                new IcebergOperator(feed, settings))
            .uid("tideline-iceberg"),
        report -> report,
        Control::new);
  }

  /** An operator that is keyed by name, and gets all of its second input. */
  private static <I, O> SingleOutputStreamOperator<O> keyed(
      DataStream<Arrival> arrivals,
      DataStream<I> toAll,
      String name,
      TypeInformation<O> type,
      TwoInputStreamOperator<Arrival, I, O> operator) {
    KeySelector<Arrival, String> byName = Arrival::name;
    SingleOutputStreamOperator<O> result =
        arrivals
            .keyBy(byName, Types.STRING)
            .connect(toAll.broadcast())
            .transform(name, type, operator);
    // Flink gives an operator keyed state by itself only if both of its inputs are keyed.
    @SuppressWarnings("unchecked")
    var added = (TwoInputTransformation<Arrival, I, O>) result.getTransformation();
    added.setStateKeySelectors(byName, null);
    added.setStateKeyType(Types.STRING);
    return result;
  }

  /** Readers find the feed's progress in the tables themselves. */
  private static final class Control implements DestinationControl {}
}
