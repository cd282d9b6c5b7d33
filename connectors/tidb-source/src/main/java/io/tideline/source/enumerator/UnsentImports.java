package io.tideline.source.enumerator;

import io.tideline.core.Remedies;
import io.tideline.tikv.Tso;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The physical imports whose rows the feed lacks. They stop it once a checkpoint holds them, so
 * that every restore stops again until each table is sent anew or left out.
 */
public final class UnsentImports {
  /**
   * @param ts the commit ts of its rows
   */
  public record Import(String name, long ts) {}

  private final List<Resnapshot> resnapshots;
  private final List<Import> imports = new ArrayList<>();

  /** The first checkpoint that holds an import. */
  private long firstCheckpoint = Long.MAX_VALUE;

  UnsentImports(List<Import> restored, List<Resnapshot> resnapshots) {
    this.resnapshots = resnapshots;
    restored.forEach(this::add);
  }

  void add(Import found) {
    boolean repaired =
        resnapshots.stream().anyMatch(r -> r.name().equals(found.name()) && r.ts() >= found.ts());
    if (!repaired && !imports.contains(found)) {
      imports.add(found);
    }
  }

  /**
   * Forgets the imports into tables that the filter now leaves out. Call it once the catalog is
   * read, before a checkpoint can stop the feed for them.
   */
  void keepOnly(Predicate<String> captured) {
    imports.removeIf(unsent -> !captured.test(unsent.name()));
  }

  List<Import> storeIn(long checkpointId) {
    if (!imports.isEmpty()) {
      firstCheckpoint = Math.min(firstCheckpoint, checkpointId);
    }
    return List.copyOf(imports);
  }

  @Nullable String stopReason(long completedCheckpointId, Remedies remedies) {
    if (imports.isEmpty() || completedCheckpointId < firstCheckpoint) {
      return null;
    }
    return "The feed stops: a physical import has put rows into %s, from %s on, and the change log does not have them. Once the import has ended, %s"
        .formatted(
            String.join(", ", imports.stream().map(Import::name).distinct().toList()),
            Tso.describe(imports.get(0).ts()),
            remedies.sendTablesAnew());
  }
}
