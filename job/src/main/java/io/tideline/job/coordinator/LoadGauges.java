package io.tideline.job.coordinator;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.tideline.source.event.LoadProgress;
import io.tideline.source.event.Progress;
import org.apache.flink.metrics.MetricGroup;

/** Shows the enumerator's account of a load as metrics, which any thread may read. */
final class LoadGauges implements ProgressListener {
  private final ObjectMapper json = new ObjectMapper();
  private volatile LoadProgress load = LoadProgress.NONE;

  LoadGauges(MetricGroup metrics) {
    metrics.gauge("loadingTables", () -> load.tables());
    metrics.gauge("loadPercent", () -> load.tables() == 0 ? 100 : load.whole().percent());
    metrics.gauge("loadSecondsLeft", () -> load.whole().secondsLeft());
    metrics.gauge("load", () -> load.tables() == 0 ? "" : json.valueToTree(load).toString());
  }

  @Override
  public void onSeen(Progress progress) {
    load = progress.report().load();
  }
}
