package io.tideline.source.split;

import java.io.Serializable;
import java.util.List;

/** What a request to the running feed asks of one name, in place of a schema change. */
public sealed interface Errand extends Serializable {
  /** The filter leaves the table out from here on. The destination keeps what it has. */
  record Leave() implements Errand {}

  /** Some of the table's rows are to be sent again. */
  record Backfill(KeySpans rows) implements Errand {}

  /** The table is cut into these ranges, or merged if there are none. It reaches no reader. */
  record Cut(List<TableRange> ranges) implements Errand {}
}
