package io.tideline.source.split;

import io.tideline.codec.catalog.SchemaChange;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A schema change, with its place among the other names.
 *
 * @param after what completed checkpoints must hold of other names before the change is emitted
 * @param errand if set, the change only says what table the name has, and is not emitted
 * @param keys those that the name pulls from here on; null for all of its table
 */
public record ScheduledChange(
    SchemaChange change, List<DdlBarrier> after, @Nullable Errand errand, @Nullable KeySpans keys)
    implements Serializable {
  public ScheduledChange(SchemaChange change, List<DdlBarrier> after) {
    this(change, after, null);
  }

  public ScheduledChange(SchemaChange change, List<DdlBarrier> after, @Nullable Errand errand) {
    this(change, after, errand, null);
  }

  public long ts() {
    return change.commitTs();
  }
}
