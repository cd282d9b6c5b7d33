package io.tideline.source.enumerator;

import io.tideline.core.Failures;
import io.tideline.source.split.TableSplit;
import java.util.List;
import java.util.Map;

/**
 * Refuses a restore whose rules give a name to another table. The name's position and schema are
 * those of its former table, so the new one's rows would be skipped or decoded wrongly.
 */
final class RoutingGuard {
  private RoutingGuard() {}

  static void check(EnumeratorState state, List<TableSplit> restored, SchemaLog schemas) {
    Map<String, String> sources = schemas.sources();
    for (TableSplit split : restored) {
      String name = split.name();
      String former = state.sources().getOrDefault(name, name);
      String now = sources.getOrDefault(name, name);
      if (!former.equals(now) && schemas.definitionAt(name, state.globalCheckpoint()) != null) {
        throw Failures.permanent(
            "The feed has sent %s as %s, and the new rules give that name to %s. Resume it once with rules that give the name to no table, clear that table in the destination, and then give it to the new one."
                .formatted(former, name, now));
      }
    }
  }
}
