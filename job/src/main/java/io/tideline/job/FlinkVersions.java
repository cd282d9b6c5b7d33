package io.tideline.job;

import io.tideline.core.settings.BadInputException;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The releases of Flink that can run the job. It needs nothing of Flink to load. */
public final class FlinkVersions {
  private static final int[] BUILT_FOR = {2, 2};
  private static final Pattern VERSION = Pattern.compile("(\\d{1,4})\\.(\\d{1,4})");

  private FlinkVersions() {}

  /**
   * @throws BadInputException if it is too old
   */
  public static void require(String version, Consumer<String> warnings) {
    Matcher parts = VERSION.matcher(version);
    int order =
        parts.lookingAt()
            ? Arrays.compare(
                new int[] {Integer.parseInt(parts.group(1)), Integer.parseInt(parts.group(2))},
                BUILT_FOR)
            : 1;
    String needed = BUILT_FOR[0] + "." + BUILT_FOR[1];
    if (order < 0) {
      throw new BadInputException(
          "Flink %s is too old to run a feed. Use a cluster of Flink %s."
              .formatted(version, needed));
    }
    if (order > 0) {
      warnings.accept(
          "Tideline is built for Flink %s, and not tested on Flink %s. Try a feed, with a pause and a resume, before you rely on it."
              .formatted(needed, version));
    }
  }
}
