package io.tideline.harness.validate;

import io.tideline.harness.validate.Faults.Fault;
import io.tideline.ledger.CommittedChange;
import io.tideline.ledger.Ledger;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Holds what a loader has read from a feed's files against the ledger. */
public final class FileCheck {
  /** The old row of an update in a format that leaves it out. */
  public static final Map<String, @Nullable String> UNSTATED = Map.of();

  /** The most statements that a feed sends for one commit. */
  private static final int STATEMENTS = 4;

  private final Faults faults = new Faults();
  private final Ledger ledger;
  private final NavigableSet<Long> ddlCommits = new TreeSet<>();

  public FileCheck(Ledger ledger) {
    this.ledger = ledger;
    ledger.ddls().forEach(ddl -> ddlCommits.add(ddl.commitTs()));
  }

  /** A schema file holds one statement, so those of one commit take the versions up to its ts. */
  public long commitTsOf(long version) {
    Long commitTs = ddlCommits.ceiling(version);
    return commitTs != null && commitTs - version < STATEMENTS ? commitTs : version;
  }

  /** A file that a loader cannot use, or that it could have met half written. */
  public void malformed(String detail) {
    faults.add(Fault.MALFORMED, () -> detail);
  }

  /** A file that appeared after another had promised it. */
  public void late(String detail) {
    faults.add(Fault.BEHIND_WATERMARK, () -> detail);
  }

  /** A row among the files of another version of its table. */
  public void misplaced(String detail) {
    faults.add(Fault.OUT_OF_ORDER, () -> detail);
  }

  /**
   * Ends the check.
   *
   * @param messages in a loader's order, with {@linkplain Digests shortened} rows. Each partition
   *     directory counts as a partition, and DDL is in partition 0
   * @param oldRows whether updates state their old row
   */
  public Verdict verdict(Scope scope, List<Message> messages, boolean oldRows) {
    List<CommittedChange> changes =
        ledger.changes().stream()
            .filter(c -> scope.covers(c.database(), c.table(), c.commitTs()))
            .map(Digests::shorten)
            .map(
                c ->
                    oldRows || c.before() == null || c.after() == null
                        ? c
                        : new CommittedChange(
                            c.database(),
                            c.table(),
                            c.startTs(),
                            c.commitTs(),
                            UNSTATED,
                            c.after()))
            .toList();
    return Validators.check(
        changes, OwedDdl.of(ledger, scope, messages), scope, messages, faults, rowsAndDdl -> {});
  }
}
