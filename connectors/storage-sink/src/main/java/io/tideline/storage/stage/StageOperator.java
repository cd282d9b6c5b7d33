package io.tideline.storage.stage;

import io.tideline.core.delivery.ChangeBatch;
import io.tideline.core.destination.Feed;
import io.tideline.core.destination.SendMetrics;
import io.tideline.storage.config.StorageSettings;
import io.tideline.storage.publish.Piece;
import io.tideline.storage.store.Outage;
import io.tideline.storage.store.Store;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.FileUtils;

/** Runs a {@link Stager} in Flink. */
public final class StageOperator extends AbstractStreamOperator<Piece>
    implements OneInputStreamOperator<ChangeBatch, Piece> {
  private static final long serialVersionUID = 1L;

  private final Feed feed;
  private final StorageSettings settings;
  private transient Path spool;
  private transient Stager stager;
  private transient SendMetrics sent;
  private transient boolean finished;

  @SuppressWarnings("NullAway.Init") // Flink calls open first.
  public StageOperator(Feed feed, StorageSettings settings) {
    this.feed = feed;
    this.settings = settings;
  }

  @Override
  public void open() throws Exception {
    Store store = Outage.guard(feed, settings.location(), () -> Store.open(settings.location()));
    String base = settings.spoolDirectory();
    Path parent =
        base != null
            ? Files.createDirectories(Path.of(base))
            : getContainingTask()
                .getEnvironment()
                .getIOManager()
                .createChannel()
                .getPathFile()
                .toPath()
                .getParent();
    spool = Files.createTempDirectory(Objects.requireNonNull(parent), "tideline-spool-");
    sent = new SendMetrics(getMetricGroup());
    stager =
        new Stager(
            store,
            settings,
            feed,
            spool,
            piece -> {
              sent.onSent(0, piece instanceof Piece.Rows file ? file.size() : 0);
              output.collect(new StreamRecord<>(piece));
            });
  }

  @Override
  public void processElement(StreamRecord<ChangeBatch> batch) throws Exception {
    Outage.guard(
        feed,
        settings.location(),
        () -> {
          stager.accept(batch.getValue());
          sent.onSent(batch.getValue().rows().size(), 0);
          return true;
        });
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) throws Exception {
    if (!finished) {
      flush();
    }
  }

  /** Flink allows no record after this, and takes the last checkpoint later. */
  @Override
  public void finish() throws Exception {
    flush();
    finished = true;
  }

  @Override
  public void close() throws Exception {
    if (stager != null) {
      stager.close();
      FileUtils.deleteDirectoryQuietly(spool.toFile());
    }
    super.close();
  }

  private void flush() throws Exception {
    Outage.guard(
        feed,
        settings.location(),
        () -> {
          stager.flush();
          return true;
        });
  }
}
