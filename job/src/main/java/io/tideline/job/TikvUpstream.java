package io.tideline.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.filter.TableSelection;
import io.tideline.codec.key.MetaKeys;
import io.tideline.core.destination.Upstream;
import io.tideline.source.enumerator.CatalogScan;
import io.tideline.source.gc.FeedEntry;
import io.tideline.source.request.RequestStore;
import io.tideline.source.settings.ReadRange;
import io.tideline.source.settings.SourceSettings;
import io.tideline.tikv.KeyRange;
import io.tideline.tikv.cluster.TikvCluster;
import io.tideline.tikv.kv.SnapshotScanner;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** Answers a destination's questions from PD and TiKV, over a connection for each call. */
record TikvUpstream(SourceSettings source) implements Upstream {
  @Override
  public boolean wasReachable() {
    return source.clusterId() != SourceSettings.UNKNOWN_CLUSTER;
  }

  @Override
  public long clusterId() {
    return source.clusterId();
  }

  @Override
  public boolean wasBdrPrimary(long ts) {
    List<String> roles = new ArrayList<>();
    try (TikvCluster cluster = source.connect()) {
      new SnapshotScanner(cluster, ts)
          .scan(
              KeyRange.of(MetaKeys.bdrRoleStart(), MetaKeys.bdrRoleEnd()),
              (key, value) -> roles.add(new String(value, UTF_8)));
    }
    return roles.contains("primary");
  }

  @Override
  public boolean loadsAtStart() {
    return source.range().startup() != ReadRange.Startup.LATEST;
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

  @Override
  public long confirmed() {
    try (TikvCluster cluster = source.connect()) {
      return FeedEntry.confirmed(cluster.pd(), source.feedId(), source.limits().gcRetention());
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
      List<String> rules =
          new RequestStore(cluster.pd(), source.feedId()).read().rulesAt(ts, source.epoch());
      return CatalogScan.at(ts, cluster, rules == null ? selection : selection.withRules(rules))
          .tables()
          .values();
    }
  }
}
