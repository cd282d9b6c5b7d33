package io.tideline.storage.publish;

import io.tideline.core.destination.Confirmation;
import io.tideline.core.destination.Feed;
import io.tideline.storage.config.StorageSettings;
import io.tideline.storage.store.Outage;
import io.tideline.storage.store.Store;
import java.time.LocalDate;
import java.util.List;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.metrics.Counter;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Runs the feed's one {@link Publisher}, and confirms each checkpoint that it has published. */
public final class PublishOperator extends AbstractStreamOperator<Confirmation>
    implements OneInputStreamOperator<Piece, Confirmation> {
  private static final long serialVersionUID = 1L;

  private final Feed feed;
  private final StorageSettings settings;
  private transient ListState<byte[]> stored;
  private transient Publisher publisher;
  private transient Counter filesPublished;
  private transient boolean finished;

  @SuppressWarnings("NullAway.Init") // Flink calls initializeState first.
  public PublishOperator(Feed feed, StorageSettings settings) {
    this.feed = feed;
    this.settings = settings;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    stored =
        context
            .getOperatorStateStore()
            .getListState(
                new ListStateDescriptor<>("manifest", BytePrimitiveArraySerializer.INSTANCE));
    byte[] state = null;
    for (byte[] restored : stored.get()) {
      state = restored;
    }
    publisher =
        new Publisher(
            Outage.guard(feed, settings.location(), () -> Store.open(settings.location())),
            settings,
            feed,
            state);
    filesPublished = getMetricGroup().counter("filesPublished");
  }

  @Override
  public void processElement(StreamRecord<Piece> piece) {
    publisher.accept(piece.getValue());
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) throws Exception {
    Outage.guard(
        feed,
        settings.location(),
        () -> {
          publisher.onBarrier(LocalDate.now(feed.decoding().zone()));
          return true;
        });
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    stored.update(List.of(publisher.snapshot(context.getCheckpointId())));
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) throws Exception {
    super.notifyCheckpointComplete(checkpointId);
    filesPublished.inc(
        Outage.guard(feed, settings.location(), () -> publisher.onComplete(checkpointId)));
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

  @Override
  public void close() throws Exception {
    if (publisher != null) {
      publisher.close();
    }
    super.close();
  }
}
