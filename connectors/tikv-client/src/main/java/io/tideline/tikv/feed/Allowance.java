package io.tideline.tikv.feed;

import io.tideline.proto.Cdcpb.Row;

/**
 * The heap that a client's prewrites may take as they were parsed. Most meet their commit within
 * milliseconds, and packing them for the scratch space would cost more than the rest of the match.
 * Only for the event thread.
 */
final class Allowance {
  /** Roughly what the objects around a row's bytes take. */
  private static final int OVERHEAD_BYTES = 256;

  private long left;

  Allowance(long bytes) {
    left = bytes;
  }

  boolean take(Row row) {
    long bytes = bytesOf(row);
    if (bytes > left) {
      return false;
    }
    left -= bytes;
    return true;
  }

  void giveBack(Row row) {
    left += bytesOf(row);
  }

  private static long bytesOf(Row row) {
    return (long) OVERHEAD_BYTES
        + row.getKey().size()
        + row.getValue().size()
        + row.getOldValue().size();
  }
}
