package io.tideline.core.destination;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What loads mean for the timestamps that a destination shows to its readers. A table that is being
 * loaded holds the feed's checkpoint during each slice, and lacks rows between them.
 *
 * @param wholeFrom at a lower ts some table lacks rows. {@link #NOT_YET} while one still does
 * @param othersTs each name that is not loading is whole and complete through here. It never goes
 *     back, and can be ahead of the feed's checkpoint
 * @param loading the other names; null if there are too many to list
 */
public record Coverage(long wholeFrom, long othersTs, @Nullable List<String> loading)
    implements Serializable {
  public static final long NOT_YET = Long.MAX_VALUE;

  public boolean isWholeAt(long ts) {
    return ts >= wholeFrom;
  }
}
