package io.tideline.source.split;

import io.tideline.codec.catalog.SchemaChange;
import java.io.Serializable;
import java.util.List;

/**
 * @param after what other names must have reached before this one goes past the change
 */
public record ScheduledChange(SchemaChange change, List<DdlBarrier> after) implements Serializable {
  public long ts() {
    return change.commitTs();
  }
}
