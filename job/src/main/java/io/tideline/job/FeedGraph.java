package io.tideline.job;

import io.tideline.core.delivery.BatchTypes;
import io.tideline.core.delivery.ChangeBatch;
import io.tideline.core.destination.Confirmation;
import io.tideline.core.destination.DestinationControl;
import io.tideline.core.destination.DestinationSink;
import io.tideline.core.destination.Settled;
import io.tideline.core.rules.TableRules;
import io.tideline.job.coordinator.GcCoordinator;
import io.tideline.job.journal.RunJournal;
import io.tideline.source.TidbSource;
import io.tideline.source.event.FeedEvent;
import io.tideline.source.event.FeedEventTypes;
import io.tideline.source.event.Progress;
import io.tideline.source.settings.SourceSettings;
import io.tideline.source.table.TableOperator;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The operators of a feed. Savepoints know them by their uids, which must never change. */
final class FeedGraph implements DestinationSink.Coordinator {
  private static final int DESCRIBED_LENGTH = 200;

  private final SourceSettings source;
  private final RunJournal journal;
  private final String destination;
  private final DataStream<Progress> progress;

  private FeedGraph(
      SourceSettings source,
      RunJournal journal,
      String destination,
      DataStream<Progress> progress) {
    this.source = source;
    this.journal = journal;
    this.destination = destination;
    this.progress = progress;
  }

  /**
   * @param destination its name
   * @param tables the filter's rules, for the web UI
   */
  static void build(
      StreamExecutionEnvironment env,
      SourceSettings source,
      RunJournal journal,
      TableRules rules,
      String tables,
      String destination,
      DestinationSink sink) {
    SingleOutputStreamOperator<ChangeBatch> batches =
        env.fromSource(
                new TidbSource(source),
                WatermarkStrategy.noWatermarks(),
                "TiKV change log",
                FeedEventTypes.EVENT)
            .setDescription(
                "TiKV change log of feed %s: %s".formatted(source.feedId(), brief(tables)))
            .uid("tideline-source")
            .keyBy(FeedEvent::key, Types.STRING)
            .process(new TableOperator(rules, source.listener()), BatchTypes.BATCH)
            .name("Tables")
            .setDescription("Tables of feed %s, to %s".formatted(source.feedId(), destination))
            .uid("tideline-tables");
    sink.attach(
        batches,
        new FeedGraph(source, journal, destination, batches.getSideOutput(TableOperator.PROGRESS)));
  }

  @Override
  public DataStream<Long> globalCheckpoints() {
    return progress
        .map(Progress::globalCheckpoint, Types.LONG)
        .name("Global checkpoint")
        .uid("tideline-global-checkpoint");
  }

  @Override
  public DataStream<Settled> settled() {
    return progress
        .map(
            next ->
                new Settled(
                    next.globalCheckpoint(),
                    Math.max(next.globalCheckpoint(), next.coverage().othersTs()),
                    next.finished() || next.stopReason() != null),
            Settled.TYPE)
        .name("Global checkpoint")
        .uid("tideline-global-checkpoint");
  }

  @Override
  public boolean spreadsTables() {
    return source.cutting().isOn();
  }

  @Override
  public <R> void listenTo(
      DataStream<R> reports, Confirmation.Reader<R> reader, DestinationControl.Factory control) {
    progress
        .global()
        .connect(reports.global())
        .transform(
            "GC coordinator",
            Types.VOID,
            new GcCoordinator<>(source, journal, destination, reader, control))
        .setDescription(
            "GC coordinator of feed %s. Its metrics have the lag, the load and the safe point's age"
                .formatted(source.feedId()))
        .uid("gc-coordinator")
        .forceNonParallel();
  }

  private static String brief(String text) {
    return text.length() > DESCRIBED_LENGTH ? text.substring(0, DESCRIBED_LENGTH) + "..." : text;
  }
}
