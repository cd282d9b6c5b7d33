package io.tideline.e2e.conformance;

import io.tideline.e2e.LocalStack;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;

/** Gives each test a scratch database, and a feed on it that is not started yet. */
@ExtendWith(LocalStack.Resolver.class)
abstract class ScenarioTest {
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
}
