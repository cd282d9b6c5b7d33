package io.tideline.job.config;

import java.util.List;

/** The config file's patterns as written, so that those which match nothing can be named. */
public record NamePatterns(
    boolean caseSensitive, List<Written> tables, List<Selector> selectors, List<Selector> masks) {
  /**
   * @param place the file, line and key
   */
  public record Written(String place, List<String> patterns) {}

  public record Selector(Written matcher, Written columns) {}
}
