package io.tideline.source.split;

import io.tideline.codec.catalog.TableChange;
import java.io.Serializable;
import java.util.List;

/**
 * @param after what other names must have reached before this one goes past the change
 */
public record ScheduledChange(TableChange change, List<Milestone> after) implements Serializable {
  public long ts() {
    return change.commitTs();
  }
}
