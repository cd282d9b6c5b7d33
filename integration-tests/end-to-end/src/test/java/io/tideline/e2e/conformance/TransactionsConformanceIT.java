package io.tideline.e2e.conformance;

import static io.tideline.e2e.conformance.Write.delete;
import static io.tideline.e2e.conformance.Write.insert;
import static io.tideline.e2e.conformance.Write.lock;
import static io.tideline.e2e.conformance.Write.update;
import static io.tideline.simulator.types.Columns.integer;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.simulator.tidb.Table;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Transactions, whole and interrupted. */
class TransactionsConformanceIT extends ScenarioTest {
  @Test
  void everyKindOfTransaction() throws Exception {
    Table table = notes("modes");
    Table other = notes("other");
    scenario.start();
    scenario.catchUp();
    int id = 0;
    for (boolean pessimistic : new boolean[] {false, true}) {
      for (Mode.Commit commit : Mode.Commit.values()) {
        Mode mode = new Mode(pessimistic, commit);
        id += 10;
        db.commit(mode, note(table, id), note(table, id + 1), note(table, id + 2));
        db.commit(
            mode,
            update(table, id, Map.of("note", LONG_NOTE)),
            delete(table, id + 1),
            note(table, id + 3));
        db.commit(mode, lock(table, id), note(other, id));
        db.commit(mode, note(table, id + 4), delete(table, id + 4), delete(table, id));
        db.commit(
            mode, delete(table, id + 2), insert(table, Map.of("id", id + 2, "note", "again")));
        db.rollBack(mode, delete(table, id + 2), note(table, id + 5));
      }
    }

    scenario.assertDeliveredAndRecord("transactions");
  }

  @Test
  void regionsSplitBetweenPrewriteAndCommit() throws Exception {
    Table table = notes("split");
    scenario.start();
    for (int at = 100; at <= 300; at += 100) {
      scenario.catchUp();
      Database.Prewritten writer = db.prewrite(table, at == 200, LONG_NOTE, at - 1, at + 1);
      db.splitAt(table, at);
      writer.commitPrimary();
      writer.commitSecondaries();
      db.commit(update(table, at - 1, Map.of("note", "left")), delete(table, at + 1));
    }

    scenario.assertDeliveredAndRecord("splits");
  }

  @Test
  void writersKilledInMidCommit() throws Exception {
    Table table = notes("killed");
    db.splitAt(table, 100);
    scenario.start();
    scenario.catchUp();

    db.prewrite(table, false, "never committed", 1, 101).kill();
    Database.Prewritten halfCommitted = db.prewrite(table, false, LONG_NOTE, 2, 102);
    halfCommitted.commitPrimary();
    halfCommitted.kill();
    db.prewrite(table, true, "committed by its prewrite", 3, 103).kill();

    scenario.assertDeliveredAndRecord("killed-writers");
    assertThat(scenario.feed.rows())
        .extracting(row -> row.after().get("id"))
        .containsExactly("2", "102", "3", "103");
  }

  @Test
  void aRestoreScansWhatHappenedWhileStopped() throws Exception {
    Table table = notes("stopped");
    db.commit(note(table, 1), note(table, 2));
    scenario.start();
    db.commit(note(table, 3));
    scenario.catchUp();
    String savepoint = scenario.feed.stopWithSavepoint();
    db.commit(update(table, 1, Map.of("note", LONG_NOTE)), delete(table, 2));
    db.run(() -> table.ddl().addColumn(integer("added").defaultValue(7)));
    db.commit(update(table, 1, Map.of("added", 8)), delete(table, 3));
    db.commit(delete(table, 1), note(table, 2));

    scenario.feed.restore(savepoint, 3);

    scenario.assertDelivered();
  }
}
