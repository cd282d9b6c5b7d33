package io.tideline.job.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.source.lifecycle.FeedState;
import java.util.Arrays;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LifecycleCommandTest {
  @ParameterizedTest
  @CsvSource({
    "PAUSE, normal pending warning",
    "RESUME, stopped failed finished",
    "UPDATE, normal pending warning stopped failed finished",
    "BACKFILL, normal pending warning stopped failed",
    "SAVEPOINT, normal warning",
    "REMOVE, normal pending warning stopped failed finished removed"
  })
  void aRequestWorksInTheseStatesAlone(LifecycleCommand request, String states) {
    assertThat(
            Arrays.stream(FeedState.values())
                .filter(state -> request.refusalIn(state).isEmpty())
                .map(FeedState::toString))
        .containsExactly(states.split(" "));
  }
}
