package io.tideline.clienttests;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.ledger.CommittedChange;
import io.tideline.tikv.feed.CommittedWrite;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.Map;

/** A change of a table of the shape {@code (id BIGINT PRIMARY KEY, v LONGTEXT)}. */
record Change(long startTs, long commitTs, long id, String before, String after) {
  static final Comparator<Change> ORDER =
      Comparator.comparingLong(Change::commitTs).thenComparingLong(Change::id);

  static Change of(CommittedChange change) {
    Map<String, String> before = change.before();
    Map<String, String> after = change.after();
    return new Change(
        change.startTs(),
        change.commitTs(),
        Long.parseLong((after == null ? before : after).get("id")),
        before == null ? null : before.get("v"),
        after == null ? null : after.get("v"));
  }

  static Change of(CommittedWrite write) {
    return new Change(
        write.startTs(),
        write.commitTs(),
        idOf(write.key()),
        textOf(write.oldValue()),
        textOf(write.value()));
  }

  static long idOf(byte[] key) {
    return ByteBuffer.wrap(key).getLong(key.length - Long.BYTES) ^ Long.MIN_VALUE;
  }

  /** The only value of a row in format 2 follows the header, one column id and one offset. */
  static String textOf(byte[] row) {
    if (row == null) {
      return null;
    }
    int start = (row[1] & 1) == 0 ? 6 + 1 + 2 : 6 + 4 + 4;
    return new String(row, start, row.length - start, UTF_8);
  }
}
