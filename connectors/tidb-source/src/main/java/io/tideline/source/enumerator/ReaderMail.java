package io.tideline.source.enumerator;

import io.tideline.codec.catalog.TableChange;
import io.tideline.source.split.Messages;
import io.tideline.source.split.TableSplit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;

/** Sends one reader what concerns its own names, in pieces that fit Flink's RPC frames. */
record ReaderMail(SplitEnumeratorContext<TableSplit> context, int subtask) {
  private static final long PIECE_BYTES = 1 << 20;
  private static final long SMALL_ITEM_BYTES = 512;

  void send(SourceEvent event) {
    context.sendEventToSourceReader(subtask, event);
  }

  void sendSplits(Collection<TableSplit> splits) {
    sendOwn(splits, TableSplit::name, split -> SMALL_ITEM_BYTES, Messages.Splits::new);
  }

  void sendChanges(List<TableChange> changes, long resolvedTs) {
    sendOwn(changes, TableChange::name, ReaderMail::sizeOf, Messages.Changes::new);
    send(new Messages.SchemaResolved(resolvedTs));
  }

  boolean owns(String name) {
    return TableSplit.ownerOf(name, context.currentParallelism()) == subtask;
  }

  private <T> void sendOwn(
      Collection<T> items,
      Function<T, String> nameOf,
      ToLongFunction<T> sizeOf,
      Function<List<T>, SourceEvent> wrap) {
    List<T> piece = new ArrayList<>();
    long bytes = 0;
    for (T item : items) {
      if (owns(nameOf.apply(item))) {
        piece.add(item);
        bytes += sizeOf.applyAsLong(item);
      }
      if (bytes >= PIECE_BYTES) {
        send(wrap.apply(piece));
        piece = new ArrayList<>();
        bytes = 0;
      }
    }
    if (!piece.isEmpty()) {
      send(wrap.apply(piece));
    }
  }

  private static long sizeOf(TableChange change) {
    return SMALL_ITEM_BYTES
        + (change.definition() == null ? 0 : change.definition().json().length)
        + (change.ddl() == null ? 0 : change.ddl().sql().length());
  }
}
