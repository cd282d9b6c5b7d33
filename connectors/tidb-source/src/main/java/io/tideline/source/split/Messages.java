package io.tideline.source.split;

import io.tideline.codec.catalog.TableChange;
import io.tideline.source.event.Progress;
import java.util.List;
import org.apache.flink.api.connector.source.SourceEvent;

/**
 * The events between the enumerator and its readers. A reader is started by a {@link
 * GlobalCheckpoint}, its {@link Splits}, its tables as {@link Changes}, and a {@link
 * SchemaResolved}, in that order.
 */
public final class Messages {
  private Messages() {}

  /** The enumerator has stored this position. */
  public record GlobalCheckpoint(Progress progress) implements SourceEvent {}

  /** Restored splits. Flink's own assignment would register several metrics for each. */
  public record Splits(List<TableSplit> splits) implements SourceEvent {}

  /** Changes of the reader's own names, in commit order. */
  public record Changes(List<TableChange> changes) implements SourceEvent {}

  /** Every change at or below {@code ts} has been sent. */
  public record SchemaResolved(long ts) implements SourceEvent {}

  /** From a reader: a completed checkpoint holds all its output up to {@code ts}. */
  public record ReaderCheckpointed(long ts) implements SourceEvent {}
}
