package io.tideline.source.event;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * How one table name is doing in its reader.
 *
 * @param lagMillis the age of its position
 * @param rows the changes that it has emitted since the task began
 */
public record TableFigures(String name, long lagMillis, long rows) {
  private static final int SHOWN = 5;

  /** The few with the most lag, and the most first. */
  public static List<TableFigures> slowest(Collection<TableFigures> all) {
    return most(all, TableFigures::lagMillis);
  }

  public static List<TableFigures> busiest(Collection<TableFigures> all) {
    return most(all, TableFigures::rows);
  }

  private static List<TableFigures> most(
      Collection<TableFigures> all, ToLongFunction<TableFigures> measure) {
    return all.stream()
        .filter(table -> measure.applyAsLong(table) > 0)
        .sorted(Comparator.comparingLong(measure).reversed().thenComparing(TableFigures::name))
        .limit(SHOWN)
        .toList();
  }
}
