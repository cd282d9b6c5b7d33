package io.tideline.source.split;

import io.tideline.codec.catalog.SchemaChange;
import java.io.Serializable;
import java.util.List;

/**
 * A schema change, with its place among the other names.
 *
 * @param after what completed checkpoints must hold of other names before the change is emitted
 */
public record ScheduledChange(SchemaChange change, List<DdlBarrier> after) implements Serializable {
  public long ts() {
    return change.commitTs();
  }
}
