package io.tideline.job.verify;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How one table compares.
 *
 * @param problem why it was not compared; null if it was
 * @param complete false if more rows differ than the ranges name
 */
public record TableResult(
    String table,
    Verdict verdict,
    long rows,
    @JsonProperty("target_rows") long targetRows,
    List<Range> differences,
    boolean complete,
    @Nullable String problem) {
  public enum Verdict {
    @JsonProperty("equal")
    EQUAL,
    @JsonProperty("different")
    DIFFERENT,
    /** The feed's settings make it differ, so it counts for nothing. */
    @JsonProperty("skipped")
    SKIPPED,
    /** DDL has changed it during every try. */
    @JsonProperty("unsettled")
    UNSETTLED
  }

  /**
   * Rows that differ in one way.
   *
   * @param kind {@code changed}, {@code missing} from the target, or {@code extra} there
   * @param from the lowest of their keys; empty for a table without a key
   */
  public record Range(String kind, String from, String to, long rows) {}

  static TableResult without(String table, Verdict verdict, String problem) {
    return new TableResult(table, verdict, 0, 0, List.of(), false, problem);
  }
}
