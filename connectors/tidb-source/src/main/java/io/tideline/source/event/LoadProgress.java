package io.tideline.source.event;

import java.io.Serializable;
import java.util.List;

/**
 * How far the reading of existing rows has come.
 *
 * @param tables how many still owe rows
 * @param whole those tables, and the ones that have ended beside them. It has no name
 * @param largest the few tables with the most regions left
 */
public record LoadProgress(int tables, Part whole, List<Part> largest) implements Serializable {
  public static final LoadProgress NONE = new LoadProgress(0, new Part("", 0, 0, 0, 0), List.of());

  /** The time left until a region has been read, and while a table's regions are not known. */
  public static final long UNKNOWN = -1;

  /**
   * @param regions zero while the table waits its turn
   * @param rowsPerSecond the average since its load began, or since the job's last restart
   */
  public record Part(
      String name, long regions, long regionsDone, long rowsPerSecond, long secondsLeft)
      implements Serializable {
    public int percent() {
      return regions == 0 ? 0 : (int) (100 * regionsDone / regions);
    }
  }
}
