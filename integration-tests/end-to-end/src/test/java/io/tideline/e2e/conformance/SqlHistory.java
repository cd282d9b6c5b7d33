package io.tideline.e2e.conformance;

import io.tideline.harness.validate.Message;
import io.tideline.ledger.CommittedChange;
import io.tideline.ledger.CommittedDdl;
import io.tideline.ledger.Ledger;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Remembers when a real cluster committed, and works out what by reading just before and at it. */
final class SqlHistory {
  private record Commit(String table, long startTs, long commitTs) {}

  private record Statement(String table, String sql, long sentTs, long answeredTs) {}

  private final Snapshots snapshots;
  private final Set<Commit> commits = new LinkedHashSet<>();
  private final List<Statement> statements = new ArrayList<>();

  SqlHistory(Snapshots snapshots) {
    this.snapshots = snapshots;
  }

  void committed(String table, long startTs, long commitTs) {
    commits.add(new Commit(table, startTs, commitTs));
  }

  void ran(String table, String sql, long sentTs, long answeredTs) {
    statements.add(new Statement(table, sql, sentTs, answeredTs));
  }

  Ledger ledger(List<Message> delivered) {
    Ledger ledger = new Ledger();
    commits.forEach(commit -> addChanges(commit, ledger));
    for (Statement ddl : statements) {
      long ts =
          delivered.stream()
              .filter(message -> message.sql().equals(ddl.sql))
              .mapToLong(Message::commitTs)
              .filter(claimed -> tookEffectAt(ddl, claimed))
              .findFirst()
              // No message has this one, so the validators report the statement as missing.
              .orElse(ddl.answeredTs);
      ledger.add(new CommittedDdl(snapshots.database(), ddl.table, ts, ddl.sql));
    }
    return ledger;
  }

  private void addChanges(Commit commit, Ledger ledger) {
    Map<List<String>, Map<String, String>> before =
        snapshots.rows(commit.table, commit.commitTs - 1);
    Map<List<String>, Map<String, String>> after = snapshots.rows(commit.table, commit.commitTs);
    Set<List<String>> handles = new LinkedHashSet<>(before.keySet());
    handles.addAll(after.keySet());
    for (List<String> handle : handles) {
      if (!Objects.equals(before.get(handle), after.get(handle))) {
        ledger.add(
            new CommittedChange(
                snapshots.database(),
                commit.table,
                commit.startTs,
                commit.commitTs,
                before.get(handle),
                after.get(handle)));
      }
    }
  }

  /** While it ran; and, if it changed the columns of a table that stays, exactly when they did. */
  private boolean tookEffectAt(Statement ddl, long ts) {
    if (ts <= ddl.sentTs || ts >= ddl.answeredTs) {
      return false;
    }
    List<Snapshots.Column> before = snapshots.columns(ddl.table, ddl.sentTs);
    List<Snapshots.Column> after = snapshots.columns(ddl.table, ddl.answeredTs);
    return after.isEmpty()
        || !ddl.sql.matches("CREATE.*|.* COLUMN .*")
        || (snapshots.columns(ddl.table, ts - 1).equals(before)
            && snapshots.columns(ddl.table, ts).equals(after));
  }
}
