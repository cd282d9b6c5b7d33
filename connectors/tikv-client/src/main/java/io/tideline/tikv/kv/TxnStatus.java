package io.tideline.tikv.kv;

/** What became of the transaction that left a lock. */
sealed interface TxnStatus {
  /** It may still commit. If {@code pushed}, then only above the asking reader's version. */
  record Running(boolean pushed) implements TxnStatus {}

  /** Committed at {@code commitTs}, or rolled back if that is zero. */
  record Ended(long commitTs) implements TxnStatus {}
}
