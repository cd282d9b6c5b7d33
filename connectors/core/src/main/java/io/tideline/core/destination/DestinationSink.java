package io.tideline.core.destination;

import io.tideline.codec.catalog.ReloadRule;
import io.tideline.core.delivery.ChangeBatch;
import org.apache.flink.streaming.api.datastream.DataStream;

/** A destination's part of the job graph. */
public interface DestinationSink {
  /** The job's side of the graph, after the destination's operators. */
  interface Coordinator {
    /**
     * The global checkpoint as it moves. A completed Flink checkpoint holds every batch up to each.
     * Call it at most once.
     */
    DataStream<Long> globalCheckpoints();

    /** The same with more detail. Call at most one of the two, once. */
    DataStream<Settled> settled();

    /** Whether the feed asks to spread each table over the subtasks, at the cost of a shuffle. */
    boolean spreadsTables();

    /** Ends the graph with the GC coordinator. Call it once, wherever the reports arise. */
    <R> void listenTo(
        DataStream<R> reports, Confirmation.Reader<R> reader, DestinationControl.Factory control);
  }

  /**
   * Adds the operators that write. Each needs a uid that never changes.
   *
   * @param batches those of one table name come to one subtask in order, existing rows aside
   */
  void attach(DataStream<ChangeBatch> batches, Coordinator coordinator);

  /** Which schema changes it needs a table's rows again for. */
  default ReloadRule reloadRule() {
    return new ReloadRule.Never();
  }
}
