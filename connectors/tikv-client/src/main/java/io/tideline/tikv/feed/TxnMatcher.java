package io.tideline.tikv.feed;

import com.google.protobuf.ByteString;
import io.tideline.proto.Cdcpb.LogType;
import io.tideline.proto.Cdcpb.Row;
import io.tideline.tikv.TikvException;
import org.jspecify.annotations.Nullable;

/** Joins each COMMIT of one registration with the PREWRITE that carried its values. */
final class TxnMatcher {
  interface Outcome {
    void committed(CommittedWrite write);

    /** A commit whose values cannot be told from what was received. */
    void unmatched(long commitTs);

    /** Two prewrites of one key whose order cannot be told. */
    void ambiguous();

    /** A commit, or what may have been one, whose prewrite there was no room for. */
    void dropped();
  }

  private final PendingRows pending;
  private boolean initialized;

  TxnMatcher(PendingRows pending) {
    this.pending = pending;
  }

  boolean initialized() {
    return initialized;
  }

  void accept(Row row, Outcome outcome) {
    switch (row.getType()) {
      case PREWRITE -> prewrite(row, outcome);
      case COMMITTED -> emit(row, row, outcome);
      case COMMIT, ROLLBACK -> {
        if (initialized) {
          end(row, outcome);
        } else {
          // While the scan runs, a live COMMIT or ROLLBACK can overtake the scanned PREWRITE.
          pending.enqueue(row);
        }
      }
      case INITIALIZED -> {
        if (!pending.drainQueue(ended -> end(ended, outcome))) {
          outcome.dropped();
        }
        initialized = true;
      }
      // Left behind by the commit of a key that was only locked.
      case UNKNOWN -> {}
      case UNRECOGNIZED -> throw unknown("row type", row.getTypeValue());
    }
  }

  private void prewrite(Row row, Outcome outcome) {
    Row stored = pending.removePrewriteOf(row);
    if (stored != null) {
      // A heartbeat repeats the primary's prewrite, possibly without its value.
      if (row.getValue().isEmpty() || row.getGeneration() < stored.getGeneration()) {
        pending.addPrewrite(stored);
        return;
      }
      // Pipelined DML rewrites keys, and most versions do not number the rewrites.
      if (!initialized
          && row.getGeneration() == stored.getGeneration()
          && !stored.getValue().isEmpty()
          && !stored.getValue().equals(row.getValue())) {
        outcome.ambiguous();
      }
    }
    pending.addPrewrite(row);
  }

  private void end(Row row, Outcome outcome) {
    Row prewrite = pending.removePrewriteOf(row);
    if (row.getType() != LogType.COMMIT) {
      return;
    }
    if (pending.hasLost(row.getStartTs())) {
      outcome.dropped();
    } else if (prewrite != null) {
      emit(row, prewrite, outcome);
    } else if (initialized) {
      // During the scan a COMMIT without a PREWRITE is normal, as the scan delivers that row as
      // COMMITTED. After the scan, its values are missing.
      outcome.unmatched(row.getCommitTs());
    }
  }

  private static void emit(Row commit, Row values, Outcome outcome) {
    boolean delete = commit.getOpType() == Row.OpType.DELETE;
    if (!delete && commit.getOpType() != Row.OpType.PUT) {
      throw unknown("operation", commit.getOpTypeValue());
    }
    byte[] value = delete ? null : bytesOrNull(values.getValue());
    byte[] oldValue = bytesOrNull(values.getOldValue());
    if (!delete && value == null) {
      outcome.unmatched(commit.getCommitTs());
    } else if (value != null || oldValue != null) {
      outcome.committed(
          new CommittedWrite(
              commit.getStartTs(),
              commit.getCommitTs(),
              commit.getKey().toByteArray(),
              value,
              oldValue));
    }
  }

  /**
   * A row of an unknown kind may be a change. Skipping or guessing could lose it, so the feed ends.
   */
  private static TikvException unknown(String what, int number) {
    return new TikvException.Permanent(
        "TiKV sent the unknown %s %d. Upgrade Tideline to a release that supports this TiKV."
            .formatted(what, number));
  }

  private static byte @Nullable [] bytesOrNull(ByteString bytes) {
    return bytes.isEmpty() ? null : bytes.toByteArray();
  }
}
