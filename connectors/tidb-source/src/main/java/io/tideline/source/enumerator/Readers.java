package io.tideline.source.enumerator;

import io.tideline.source.split.ScheduledChange;
import io.tideline.source.split.TableSplit;
import io.tideline.source.transport.Messages;
import io.tideline.source.transport.Transport;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.apache.flink.api.connector.source.SourceEvent;

/** Sends each reader the messages that concern it, in pieces that fit Flink's RPC frames. */
final class Readers {
  private static final long PIECE_BYTES = 1 << 20;

  /** A generous estimate of one serialized split, barrier or change without its texts. */
  private static final long SMALL_ITEM_BYTES = 512;

  private final Transport.ToReaders transport;

  Readers(Transport.ToReaders transport) {
    this.transport = transport;
  }

  int count() {
    return transport.readerCount();
  }

  void send(int subtask, SourceEvent event) {
    transport.send(subtask, event);
  }

  void sendToOwner(String name, SourceEvent event) {
    send(TableSplit.ownerOf(name, count()), event);
  }

  void sendToAll(SourceEvent event) {
    for (int subtask = 0; subtask < count(); subtask++) {
      send(subtask, event);
    }
  }

  void sendSplits(Collection<TableSplit> splits) {
    sendToOwners(
        splits,
        TableSplit::name,
        split -> SMALL_ITEM_BYTES,
        own -> new Messages.Splits(List.copyOf(own)));
  }

  void sendChanges(List<ScheduledChange> changes, long resolvedTs) {
    sendToOwners(
        changes, scheduled -> scheduled.change().name(), Readers::sizeOf, Messages.Changes::new);
    sendToAll(new Messages.SchemaResolved(resolvedTs));
  }

  private <T> void sendToOwners(
      Collection<T> items,
      Function<T, String> nameOf,
      ToLongFunction<T> sizeOf,
      Function<List<T>, SourceEvent> wrap) {
    Map<Integer, List<T>> pieces = new HashMap<>();
    long[] bytes = new long[count()];
    for (T item : items) {
      int owner = TableSplit.ownerOf(nameOf.apply(item), count());
      pieces.computeIfAbsent(owner, unused -> new ArrayList<>()).add(item);
      bytes[owner] += sizeOf.applyAsLong(item);
      if (bytes[owner] >= PIECE_BYTES) {
        send(owner, wrap.apply(pieces.remove(owner)));
        bytes[owner] = 0;
      }
    }
    pieces.forEach((owner, piece) -> send(owner, wrap.apply(piece)));
  }

  private static long sizeOf(ScheduledChange scheduled) {
    var change = scheduled.change();
    return SMALL_ITEM_BYTES * (1 + scheduled.after().size())
        + (change.definition() == null ? 0 : change.definition().jsonLength())
        + (change.ddl() == null ? 0 : change.ddl().sql().length());
  }
}
