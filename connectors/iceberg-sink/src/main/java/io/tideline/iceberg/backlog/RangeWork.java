package io.tideline.iceberg.backlog;

import io.tideline.core.destination.Confirmation;
import java.util.List;

/**
 * What the key ranges of a table have that is not published, at one moment.
 *
 * @param parts what they have written
 * @param writtenThrough no row that is still in a range's backlog is committed at or below this
 * @param awaitedTs the schema change that the slowest range must find in the table's stamp
 */
public record RangeWork(List<Part> parts, long writtenThrough, long awaitedTs) {
  public static final RangeWork NONE = new RangeWork(List.of(), Confirmation.EVERYTHING, 0);

  public long publishedThrough() {
    return parts.stream().mapToLong(part -> part.firstTs() - 1).reduce(writtenThrough, Math::min);
  }

  /** The parts of the next snapshot; none until every range has written its own. */
  public List<Part> next() {
    long cutTs = parts.stream().mapToLong(Part::cutTs).reduce(writtenThrough, Math::min);
    return parts.stream().filter(part -> part.cutTs() == cutTs).toList();
  }

  public RangeWork without(List<Part> published) {
    return new RangeWork(
        parts.stream().filter(part -> !published.contains(part)).toList(),
        writtenThrough,
        awaitedTs);
  }

  /** No file of the parts is older, and this is not after {@code millis}. */
  public long oldestMillis(long millis) {
    return parts.stream().mapToLong(Part::begunMillis).reduce(millis, Math::min);
  }
}
