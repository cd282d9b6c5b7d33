package io.tideline.harness.flink;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** How the harness waits for Flink. */
public final class Waits {
  public static final Duration TIMEOUT =
      Duration.ofSeconds(Long.getLong("tideline.waitSeconds", 180));

  private Waits() {}

  /** Leaves alone the failures of other threads, which fault tests cause on purpose. */
  public static ConditionFactory patiently() {
    return Awaitility.await()
        .dontCatchUncaughtExceptions()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(200))
        .atMost(TIMEOUT);
  }
}
