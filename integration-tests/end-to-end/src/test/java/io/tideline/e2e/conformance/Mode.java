package io.tideline.e2e.conformance;

import io.tideline.simulator.tidb.Transaction;

/** How a transaction locks and commits. */
record Mode(boolean pessimistic, Commit commit) {
  enum Commit {
    TWO_PHASE("2pc"),
    ASYNC("async_commit"),
    ONE_PHASE("1pc");

    final String tidbName;

    Commit(String tidbName) {
      this.tidbName = tidbName;
    }
  }

  /** TiDB's default. */
  static final Mode USUAL = new Mode(true, Commit.ONE_PHASE);

  Transaction applyTo(Transaction transaction) {
    if (pessimistic) {
      transaction.pessimistic();
    }
    return switch (commit) {
      case TWO_PHASE -> transaction;
      case ASYNC -> transaction.asyncCommit();
      case ONE_PHASE -> transaction.onePhase();
    };
  }
}
