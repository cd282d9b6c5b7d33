package io.tideline.source.decoded;

import io.tideline.source.event.FeedEvent;
import java.util.ArrayDeque;
import java.util.Queue;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceOutput;
import org.jspecify.annotations.Nullable;

/** Catches what one poll of the job's reader emits, which is records alone. */
final class Polled implements ReaderOutput<FeedEvent> {
  private final Queue<FeedEvent> events = new ArrayDeque<>();

  private final ReaderOutput<?> real;

  Polled(ReaderOutput<?> real) {
    this.real = real;
  }

  @Nullable FeedEvent next() {
    return events.poll();
  }

  @Override
  public void collect(FeedEvent event) {
    events.add(event);
  }

  @Override
  public void collect(FeedEvent event, long timestamp) {
    events.add(event);
  }

  @Override
  public SourceOutput<FeedEvent> createOutputForSplit(String splitId) {
    real.createOutputForSplit(splitId);
    return this;
  }

  @Override
  public void releaseOutputForSplit(String splitId) {
    real.releaseOutputForSplit(splitId);
  }

  @Override
  public void emitWatermark(Watermark watermark) {}

  @Override
  public void markIdle() {}

  @Override
  public void markActive() {}
}
