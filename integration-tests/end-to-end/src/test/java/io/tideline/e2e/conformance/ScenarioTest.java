package io.tideline.e2e.conformance;

import static io.tideline.e2e.conformance.Write.insert;
import static io.tideline.simulator.types.Columns.bigint;
import static io.tideline.simulator.types.Columns.varchar;

import io.tideline.e2e.LocalStack;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.TableSpec;
import io.tideline.simulator.types.Column;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Gives each test a scratch database, and a feed on it that is not started yet. The tests run
 * unchanged on the simulator and on a real cluster: see docs/verification.md.
 */
@ExtendWith(LocalStack.Resolver.class)
abstract class ScenarioTest {
  /** TiKV keeps a value above 255 bytes apart from its lock and its commit record. */
  static final String LONG_NOTE = "long ".repeat(60);

  Scenario scenario;
  Database db;

  @BeforeEach
  final void open(LocalStack stack) throws Exception {
    String recordings = System.getProperty("tideline.it.record");
    db = Database.open();
    scenario = new Scenario(stack, db, recordings == null ? null : Path.of(recordings));
  }

  @AfterEach
  final void close() throws Exception {
    if (scenario != null) {
      scenario.close();
    }
  }

  TableSpec spec(String name, Column... columns) {
    return TableSpec.table(db.name(), name, columns);
  }

  Table notes(String name) {
    return db.create(spec(name, bigint("id").primaryKey(), varchar("note", 1000)));
  }

  static Write note(Table table, int id) {
    return insert(table, Map.of("id", id, "note", "note " + id));
  }
}
