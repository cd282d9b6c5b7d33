package io.tideline.core.settings;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Suggests what a mistyped name meant. */
public final class Spelling {
  /** Commons Text comes with flink-core, so no jar of Tideline's bundles it. */
  private static final LevenshteinDistance DISTANCE = LevenshteinDistance.getDefaultInstance();

  private Spelling() {}

  /** The candidate that is fewest edits away, ignoring case; of equals, the first by alphabet. */
  public static String nearest(String name, Collection<String> candidates) {
    String typed = name.toLowerCase(Locale.ROOT);
    return candidates.stream()
        .min(
            Comparator.<String>comparingInt(c -> DISTANCE.apply(typed, c.toLowerCase(Locale.ROOT)))
                .thenComparing(Comparator.naturalOrder()))
        .orElseThrow(() -> new IllegalArgumentException("there are no names to choose from"));
  }
}
