package io.tideline.source.decoded;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.codec.filter.TableFilter;
import io.tideline.codec.filter.TableSelection;
import io.tideline.core.RunListener;
import io.tideline.source.enumerator.EnumeratorCheckpoint;
import io.tideline.source.enumerator.EnumeratorState;
import io.tideline.source.enumerator.LoadMarks;
import io.tideline.source.enumerator.Resnapshot;
import io.tideline.source.enumerator.UnsentImports;
import io.tideline.source.settings.Limits;
import io.tideline.source.settings.ReadRange;
import io.tideline.source.settings.SourceSettings;
import io.tideline.source.settings.StartOptions;
import io.tideline.source.split.FeedSplit;
import io.tideline.source.split.TableSplit;
import io.tideline.tikv.ClusterAccess;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.junit.jupiter.api.Test;

class DecodedSourceTest {
  private static final String NAME = "`shop`.`t`";

  /**
   * Without the lost keys a restore would skip those tables, and without the imports it would go on
   * although their rows are missing.
   */
  @Test
  void stateOfANamelessFeedChangesNothingButItsId() throws Exception {
    assertThat(checkpointAfterRestoring(stateOf(DecodedSource.uniqueFeedId()), "next"))
        .isEqualTo(stateOf("next"));
  }

  /** The enumerator refuses such state by its id, when it is admitted. */
  @Test
  void stateOfAnotherNamedFeedKeepsItsId() throws Exception {
    assertThat(checkpointAfterRestoring(stateOf("other"), "next")).isEqualTo(stateOf("other"));
  }

  private static EnumeratorState stateOf(String feedId) {
    return new EnumeratorState(
        feedId,
        7,
        10,
        20,
        List.of(TableSplit.opening(NAME, 20, true)),
        true,
        Instant.ofEpochMilli(5),
        List.of(new Resnapshot(NAME, 30)),
        List.of("`shop`.`keyless`"),
        List.of(new UnsentImports.Import("`shop`.`imported`", 15)),
        11,
        Map.of("`copy`.`orders`", "`shop`.`orders`"),
        new LoadMarks(1, 2, 3),
        null,
        Map.of());
  }

  /** The enumerator is not started, so its PD need not answer. */
  private static EnumeratorCheckpoint checkpointAfterRestoring(EnumeratorState state, String feedId)
      throws Exception {
    try (ServerSocket pd = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        SplitEnumerator<FeedSplit, EnumeratorCheckpoint> enumerator =
            new DecodedSource<>(settings(feedId, pd.getLocalPort()), () -> null, false)
                .restoreEnumerator(context(), state)) {
      return enumerator.snapshotState(1);
    }
  }

  private static SourceSettings settings(String feedId, int pdPort) {
    return new SourceSettings(
        feedId,
        40,
        new ClusterAccess(List.of("127.0.0.1:" + pdPort), null),
        7,
        new ReadRange(ReadRange.Startup.LATEST, 40, ReadRange.ENDLESS),
        new TableSelection(TableFilter.parse(List.of("*.*"), false), false),
        new Limits(
            Duration.ofDays(1),
            Duration.ZERO,
            1 << 20,
            1 << 20,
            1 << 20,
            Duration.ofMinutes(5),
            false),
        new StartOptions(Instant.EPOCH, false, Duration.ofMinutes(30), List.of(), 0, false, null),
        OptionRemedies.INSTANCE,
        RunListener.None.INSTANCE);
  }

  @SuppressWarnings("unchecked")
  private static SplitEnumeratorContext<FeedSplit> context() {
    return (SplitEnumeratorContext<FeedSplit>)
        Proxy.newProxyInstance(
            DecodedSourceTest.class.getClassLoader(),
            new Class<?>[] {SplitEnumeratorContext.class},
            (proxy, method, arguments) ->
                switch (method.getName()) {
                  case "metricGroup" -> UnregisteredMetricsGroup.createSplitEnumeratorMetricGroup();
                  case "currentParallelism" -> 1;
                  case "registeredReaders" -> Map.of();
                  default -> throw new UnsupportedOperationException(method.getName());
                });
  }
}
