package io.tideline.source.enumerator;

import io.tideline.codec.catalog.Catalog;
import io.tideline.codec.filter.TableSelection;
import io.tideline.codec.key.MetaKeys;
import io.tideline.tikv.KeyRange;
import io.tideline.tikv.TikvException;
import io.tideline.tikv.Tso;
import io.tideline.tikv.cluster.TikvCluster;
import io.tideline.tikv.kv.SnapshotScanner;
import java.util.ArrayList;
import java.util.List;

/** Reads the catalog from TiKV's meta keys. */
public final class CatalogScan {
  static final KeyRange RANGE = KeyRange.of(MetaKeys.catalogStart(), MetaKeys.catalogEnd());
  private static final int NAMES_SHOWN = 20;

  private CatalogScan() {}

  /** The caller must hold GC back from {@code ts}. */
  public static Catalog at(long ts, TikvCluster cluster, TableSelection selection) {
    Catalog catalog = new Catalog(selection);
    new SnapshotScanner(cluster, ts).scan(RANGE, catalog::load);
    // Every TiDB has the database mysql. One in a keyspace has it under that keyspace's prefix.
    if (!catalog.hasDatabases()) {
      throw new TikvException.Permanent(
          "TiKV holds no TiDB catalog at %s. Either TiDB runs in a keyspace (API v2), and keyspaces are not supported; or no TiDB had started on this cluster by then. Check the PD addresses, the start ts and TiDB's keyspace-name."
              .formatted(Tso.describe(ts)));
    }
    String conflict = catalog.routingConflict();
    if (conflict != null) {
      throw new TikvException.Permanent(conflict);
    }
    return catalog;
  }

  /** What the user should know about the tables that were found. */
  public static List<String> warnings(Catalog catalog) {
    List<String> warnings = new ArrayList<>();
    List<String> skipped = catalog.skippedTables();
    if (!skipped.isEmpty()) {
      warnings.add(
          "%d table(s) have no primary key or not-null unique key and are skipped: %s. Set force-replicate = true to send them."
              .formatted(
                  skipped.size(),
                  String.join(", ", skipped.subList(0, Math.min(NAMES_SHOWN, skipped.size())))));
    }
    if (catalog.tables().isEmpty()) {
      warnings.add(
          "The filter rules match no table yet. Matching tables are picked up as they are created.");
    }
    return warnings;
  }
}
