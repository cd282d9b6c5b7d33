package io.tideline.source.enumerator;

import io.tideline.source.settings.SourceSettings;
import io.tideline.source.split.SnapshotPoint;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A request to send a name's rows anew, after its changes up to {@code ts}. */
public record Resnapshot(String name, long ts) {
  private static final Logger LOG = LoggerFactory.getLogger(Resnapshot.class);

  long snapshotTs() {
    return SnapshotPoint.after(ts).snapshotTs();
  }

  /**
   * Joins a submission's requests with those in the restored state. A failover passes the same
   * arguments again, and must not send a table once more.
   */
  static List<Resnapshot> plan(EnumeratorState state, SourceSettings settings) {
    List<String> asked = settings.start().resnapshots();
    List<Resnapshot> plan = new ArrayList<>(state.resnapshots());
    plan.removeIf(old -> old.ts <= state.globalCheckpoint() && !asked.contains(old.name));
    long ts = SnapshotPoint.freeAfter(settings.start().resnapshotFrom()).completeThrough();
    for (String name : asked) {
      Resnapshot next = new Resnapshot(name, ts);
      if (plan.contains(next)) {
        continue;
      }
      if (settings.start().byCommandLine()) {
        plan.removeIf(old -> old.name.equals(name));
      }
      if (plan.stream().anyMatch(old -> old.name.equals(name))) {
        LOG.warn(
            "--resnapshot {} is left over from the last start, and is ignored. To repeat it, start once without it.",
            name);
      } else {
        plan.add(next);
      }
    }
    return plan;
  }
}
