package io.tideline.job;

import io.tideline.core.settings.BadInputException;
import java.util.Arrays;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The releases of Flink that can run the job. It needs nothing of Flink to load. */
public final class FlinkVersions {
  private static final Set<String> TESTED = Set.of("1.20", "2.2", "2.3");
  private static final String NAMED = "1.20, 2.2 or 2.3";
  private static final int[] OLDEST = {1, 20};
  private static final Pattern VERSION = Pattern.compile("(\\d{1,4})\\.(\\d{1,4})");

  private FlinkVersions() {}

  /**
   * @throws BadInputException if it is too old
   */
  public static void require(String version, Consumer<String> warnings) {
    Matcher line = VERSION.matcher(version);
    if (line.lookingAt()) {
      if (TESTED.contains(line.group())) {
        return;
      }
      int[] numbers = {Integer.parseInt(line.group(1)), Integer.parseInt(line.group(2))};
      if (Arrays.compare(numbers, OLDEST) < 0) {
        throw new BadInputException(
            "Flink %s is too old to run a feed. Use a cluster of Flink %s."
                .formatted(version, NAMED));
      }
    }
    warnings.accept(
        "Tideline is built for Flink %s, and not tested on Flink %s. Try a feed, with a pause and a resume, before you rely on it."
            .formatted(NAMED, version));
  }
}
