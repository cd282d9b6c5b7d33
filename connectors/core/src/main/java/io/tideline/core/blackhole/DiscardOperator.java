package io.tideline.core.blackhole;

import io.tideline.core.Decoding;
import io.tideline.core.delivery.BatchDecoder;
import io.tideline.core.delivery.ChangeBatch;
import io.tideline.core.delivery.Recent;
import io.tideline.core.destination.Confirmation;
import io.tideline.core.rules.TableRules;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Keeps nothing, so it confirms each checkpoint as soon as that completes. */
final class DiscardOperator extends AbstractStreamOperator<Confirmation>
    implements OneInputStreamOperator<ChangeBatch, Confirmation> {
  private static final long serialVersionUID = 1L;

  private final Decoding decoding;

  private transient BatchDecoder<Void> decoder;
  private transient boolean finished;

  @SuppressWarnings("NullAway.Init") // Flink calls open first.
  DiscardOperator(Decoding decoding) {
    this.decoding = decoding;
  }

  @Override
  public void open() {
    decoder =
        new BatchDecoder<>(
            (database, table, existing, out) -> (commitTs, before, after, rows) -> {},
            TableRules.NONE,
            decoding,
            Recent.TABLES);
  }

  @Override
  public void processElement(StreamRecord<ChangeBatch> batch) {
    decoder.decode(batch.getValue(), row -> nothing -> {});
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) throws Exception {
    super.notifyCheckpointComplete(checkpointId);
    // Flink allows no record after the end of the data.
    if (!finished) {
      output.collect(
          new StreamRecord<>(
              Confirmation.of(
                  checkpointId, getRuntimeContext().getTaskInfo(), Confirmation.EVERYTHING)));
    }
  }

  @Override
  public void finish() {
    finished = true;
  }
}
