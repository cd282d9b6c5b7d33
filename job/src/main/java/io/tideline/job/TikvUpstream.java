package io.tideline.job;

import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.filter.TableSelection;
import io.tideline.core.destination.Upstream;
import io.tideline.source.enumerator.CatalogScan;
import io.tideline.source.gc.FeedEntry;
import io.tideline.source.settings.SourceSettings;
import io.tideline.tikv.Tso;
import io.tideline.tikv.cluster.TikvCluster;
import java.util.Collection;

/** Answers a destination's questions from PD and TiKV, over a connection for each call. */
record TikvUpstream(SourceSettings source) implements Upstream {
  @Override
  public boolean wasReachable() {
    return source.clusterId() != SourceSettings.UNKNOWN_CLUSTER;
  }

  @Override
  public long firstPosition() {
    return source.range().firstPosition();
  }

  @Override
  public long now() {
    try (TikvCluster cluster = source.connect()) {
      return cluster.pd().timestamp();
    }
  }

  /** The feed's safe points stand {@code gc-retention} behind it. */
  @Override
  public long confirmed() {
    long retention = Tso.of(source.limits().gcRetention().toMillis(), 0);
    try (TikvCluster cluster = source.connect()) {
      return FeedEntry.of(cluster.pd(), source.feedId()).stream()
          .filter(entry -> entry.kind() != FeedEntry.Kind.KEPT)
          .mapToLong(entry -> entry.stored().safePoint() + 1 + retention)
          .min()
          .orElseGet(() -> cluster.pd().timestamp());
    }
  }

  @Override
  public Collection<TableDefinition> tablesAt(long ts) {
    return scan(ts, source.tables());
  }

  @Override
  public Collection<TableDefinition> matchedAt(long ts) {
    return scan(ts, new TableSelection(source.tables().filter(), true));
  }

  @Override
  public String resumeAdvice() {
    return new SafePointAdvice(source).text();
  }

  private Collection<TableDefinition> scan(long ts, TableSelection selection) {
    try (TikvCluster cluster = source.connect()) {
      return CatalogScan.at(ts, cluster, selection).tables().values();
    }
  }
}
