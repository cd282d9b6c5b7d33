package io.tideline.kafka.delivery;

import io.tideline.core.destination.Coverage;
import io.tideline.core.destination.DestinationControl;
import io.tideline.core.destination.DestinationException;
import io.tideline.core.destination.Upstream;
import io.tideline.kafka.route.TopicRoute;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Shows confirmed progress to consumers as watermarks, and ends what earlier jobs left open. */
public final class KafkaControl implements DestinationControl {
  private final Transactions transactions;
  private final TableTopics topics;
  private final WatermarkWriter watermarks;
  private final KafkaProbe probe;
  private long lastWatermark;
  private List<String> lastLoading = List.of();

  public KafkaControl(KafkaTarget target, Upstream upstream) {
    transactions = new Transactions(target);
    topics = new TableTopics(upstream, target.settings().routes());
    watermarks = new WatermarkWriter(target.settings());
    probe = new KafkaProbe(target);
  }

  @Override
  public void cleanUpEarlierJobs() throws DestinationException, InterruptedException {
    transactions.abortEarlierSubmissions();
  }

  @Override
  public void mark(Cut cut) throws InterruptedException {
    Coverage coverage = cut.coverage();
    List<String> loading = coverage.loading();
    long ts = coverage.othersTs();
    if (loading == null
        || !(cut.isNew() || ts > cut.ts())
        || (ts == lastWatermark && loading.equals(lastLoading))
        || !watermarks.isWanted()) {
      return;
    }
    Set<TopicRoute> withheld = topics.ofLoading(loading, cut.ts(), ts);
    if (withheld != null) {
      watermarks.write(ts, topics.at(ts, cut.last()), withheld);
      lastWatermark = ts;
      lastLoading = loading;
    }
  }

  @Override
  public @Nullable String problem(Duration patience) throws InterruptedException {
    return probe.problem(patience);
  }

  @Override
  public void close() {
    watermarks.close();
    probe.close();
  }
}
