package io.tideline.core.destination;

import io.tideline.core.delivery.ChangeBatch;
import org.apache.flink.streaming.api.datastream.DataStream;

/** A destination's part of the job graph. */
public interface DestinationSink {
  /** Ends the graph with the GC coordinator. Call it once, wherever the reports arise. */
  interface Coordinator {
    <R> void listenTo(
        DataStream<R> reports, Confirmation.Reader<R> reader, DestinationControl.Factory control);
  }

  /**
   * Adds the operators that write. Each needs a uid that never changes.
   *
   * @param batches those of one table name come to one subtask in order, existing rows aside
   */
  void attach(DataStream<ChangeBatch> batches, Coordinator coordinator);
}
