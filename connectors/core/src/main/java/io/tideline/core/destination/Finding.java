package io.tideline.core.destination;

/** One result of a dry run. The text of a warning or an error names the next step. */
public record Finding(Level level, String subject, String text) {
  public enum Level {
    OK,
    WARNING,
    ERROR
  }
}
