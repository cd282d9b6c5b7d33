package io.tideline.job.verify;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How one table compares.
 *
 * @param key the columns that tell its rows apart; empty if it has none, or was not compared
 * @param problem why it was not compared; null if it was
 * @param complete false if more rows differ than the ranges name
 */
public record TableResult(
    String table,
    Verdict verdict,
    List<String> key,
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
    /** The feed does not send all its changes, so it counts for nothing. */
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
   * @param from the lowest of their keys. A row without a key is named by the start of its values
   */
  public record Range(String kind, String from, String to, long rows) {}

  static TableResult without(String table, Verdict verdict, String problem) {
    return new TableResult(table, verdict, List.of(), 0, 0, List.of(), false, problem);
  }
}
