package io.tideline.storage;

import io.tideline.core.delivery.ChangeBatch;
import io.tideline.core.destination.Confirmation;
import io.tideline.core.destination.DestinationSink;
import io.tideline.core.destination.Feed;
import io.tideline.storage.config.StorageSettings;
import io.tideline.storage.publish.PieceType;
import io.tideline.storage.publish.PublishOperator;
import io.tideline.storage.publish.StorageControl;
import io.tideline.storage.stage.StageOperator;
import java.io.Serializable;
import org.apache.flink.streaming.api.datastream.DataStream;

/** A class of its own, since the command line loads the destination without Flink's runtime. */
record StorageSink(String name, Feed feed, StorageSettings settings)
    implements DestinationSink, Serializable {
  @Override
  public void attach(DataStream<ChangeBatch> batches, Coordinator coordinator) {
    coordinator.listenTo(
        batches
            .transform(name, PieceType.TYPE, new StageOperator(feed, settings))
            .uid("tideline-storage")
            .global()
            .transform(name + " publisher", Confirmation.TYPE, new PublishOperator(feed, settings))
            .uid("tideline-storage-publisher")
            .forceNonParallel(),
        report -> report,
        () -> new StorageControl(feed, settings.location()));
  }
}
