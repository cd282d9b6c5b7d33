package io.tideline.bench.feed;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import com.google.protobuf.UnknownFieldSet;
import com.google.protobuf.UnsafeByteOperations;
import io.tideline.proto.Cdcpb;
import io.tideline.proto.Kvrpcpb;
import java.nio.ByteBuffer;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/** Rows serialized in advance. Sending one costs a copy, with its id and timestamps stamped in. */
final class Frames {
  /** Any timestamp of this century takes as many bytes as a varint. */
  private static final int TS_BYTES = 9;

  private static final long ANY_TS = 1L << 58;

  /**
   * @param body where the row's own fields begin
   */
  private record Prepared(byte[] bytes, int body, int handle) {
    static Prepared ofChange(Cdcpb.Row row) {
      return of(
          Cdcpb.Entries.newBuilder().addEntries(row).build(),
          row,
          row.toBuilder().clearValue().clearOldValue().build());
    }

    static Prepared of(Message wrapped, Message row, Message rowUpToKey) {
      int body = wrapped.getSerializedSize() - row.getSerializedSize();
      return new Prepared(
          wrapped.toByteArray(), body, body + rowUpToKey.getSerializedSize() - Long.BYTES);
    }
  }

  private final Prepared[] changes = new Prepared[Rows.DISTINCT];
  private final Prepared[] prewrites = new Prepared[Rows.DISTINCT];
  private final Prepared[] commits;
  private final Layout layout;
  private final Prepared[] pairs = new Prepared[Rows.DISTINCT];

  Frames(Rows rows, Layout layout, ByteString anyKey) {
    this.layout = layout;
    Cdcpb.Row head =
        Cdcpb.Row.newBuilder()
            .setStartTs(ANY_TS)
            .setCommitTs(ANY_TS)
            .setType(Cdcpb.LogType.COMMITTED)
            .setOpType(Cdcpb.Row.OpType.PUT)
            .setKey(anyKey)
            .build();
    Cdcpb.Row commit = head.toBuilder().setType(Cdcpb.LogType.COMMIT).build();
    commits = new Prepared[] {Prepared.ofChange(commit)};
    Kvrpcpb.KvPair key = Kvrpcpb.KvPair.newBuilder().setKey(anyKey).build();
    for (int number = 0; number < Rows.DISTINCT; number++) {
      Rows.Image before = rows.before(number);
      ByteString value = rows.after(number).stored();
      Cdcpb.Row row =
          head.toBuilder()
              .setValue(value)
              .setOldValue(before == null ? ByteString.EMPTY : before.stored())
              .build();
      changes[number] = Prepared.ofChange(row);
      prewrites[number] =
          Prepared.ofChange(
              row.toBuilder().setType(Cdcpb.LogType.PREWRITE).clearCommitTs().build());
      Kvrpcpb.KvPair pair = key.toBuilder().setValue(value).build();
      pairs[number] =
          Prepared.of(Kvrpcpb.ScanResponse.newBuilder().addPairs(pair).build(), pair, key);
    }
  }

  /** Committed rows, as a scan sends them. */
  Cdcpb.Event.Builder changes(int series, int from, int to, IntToLongFunction commitTs) {
    ByteBuffer out = room(changes, from, to);
    for (int number = from; number < to; number++) {
      stampBoth(commitTs.applyAsLong(number), append(changes, series, number, out), out);
    }
    return eventOf(out);
  }

  /** The commits of some rows, and the prewrites of others. */
  Cdcpb.Event.Builder live(
      int series, int[] committed, int[] prewritten, IntToLongFunction commitTs) {
    ByteBuffer out =
        ByteBuffer.allocate(
            committed.length * commits[0].bytes.length
                + IntStream.of(prewritten)
                    .map(number -> prewrites[number % prewrites.length].bytes.length)
                    .sum());
    for (int number : committed) {
      stampBoth(commitTs.applyAsLong(number), append(commits, series, number, out), out);
    }
    for (int number : prewritten) {
      stamp(commitTs.applyAsLong(number) - 1, append(prewrites, series, number, out) + 1, out);
    }
    return eventOf(out);
  }

  private static void stampBoth(long commitTs, int body, ByteBuffer out) {
    stamp(commitTs - 1, body + 1, out);
    stamp(commitTs, body + 1 + TS_BYTES + 1, out);
  }

  private static Cdcpb.Event.Builder eventOf(ByteBuffer out) {
    // Protobuf writes an unknown field's bytes as they are.
    var entries =
        UnknownFieldSet.Field.newBuilder()
            .addLengthDelimited(UnsafeByteOperations.unsafeWrap(out.flip()));
    return Cdcpb.Event.newBuilder()
        .setUnknownFields(
            UnknownFieldSet.newBuilder()
                .addField(Cdcpb.Event.ENTRIES_FIELD_NUMBER, entries.build())
                .build());
  }

  /** A serialized ScanResponse. */
  ByteBuffer page(int region, int from, int to) {
    ByteBuffer out = room(pairs, from, to);
    for (int number = from; number < to; number++) {
      append(pairs, region, number, out);
    }
    return out.flip();
  }

  private static ByteBuffer room(Prepared[] rows, int from, int to) {
    int bytes = 0;
    for (int number = from; number < to; number++) {
      bytes += rows[number % rows.length].bytes.length;
    }
    return ByteBuffer.allocate(bytes);
  }

  private int append(Prepared[] rows, int series, int number, ByteBuffer out) {
    Prepared row = rows[number % rows.length];
    int start = out.position();
    out.put(row.bytes).putLong(start + row.handle, layout.id(series, number) ^ Long.MIN_VALUE);
    return start + row.body;
  }

  private static void stamp(long ts, int at, ByteBuffer out) {
    for (int i = 0; i < TS_BYTES; i++) {
      out.put(at + i, (byte) (((ts >>> (7 * i)) & 0x7f) | (i < TS_BYTES - 1 ? 0x80 : 0)));
    }
  }
}
