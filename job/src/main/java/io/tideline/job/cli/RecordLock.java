package io.tideline.job.cli;

import com.google.common.util.concurrent.Uninterruptibles;
import io.tideline.job.cli.records.FeedRecord;
import io.tideline.job.cli.records.RecordStore;
import io.tideline.job.config.ClusterFlags;
import io.tideline.tikv.TikvException;
import io.tideline.tikv.Tso;
import io.tideline.tikv.cluster.TikvCluster;
import io.tideline.tikv.pd.PdClient;
import io.tideline.tikv.pd.PdStore;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A key in PD that a command holds while it replaces a record. While PD is away, commands go on
 * without it, and only the record's revision tells them of each other.
 */
final class RecordLock implements RecordStore.Guard, AutoCloseable {
  /** How long the lock of a killed command stays. */
  private static final Duration LEASE = Duration.ofSeconds(15);

  private static final Duration PD_PATIENCE = Duration.ofSeconds(1);
  private static final Duration POLL = Duration.ofMillis(50);

  private @Nullable TikvCluster cluster;
  private boolean pdIsAway;

  @Override
  public void run(FeedRecord record, RecordStore.Work work) throws IOException {
    String key = "/tideline/locks/" + record.id();
    PdStore.Value held = reach(record, pd -> acquire(pd, key));
    try {
      work.run();
    } finally {
      if (held != null) {
        reach(record, pd -> pd.keys().replace(key, held, null));
      }
    }
  }

  @Override
  public void close() {
    if (cluster != null) {
      cluster.close();
    }
  }

  /** The key's value is its holder's PD time, which no other command shares. */
  private static PdStore.Value acquire(PdClient pd, String key) {
    String own = "";
    while (true) {
      PdStore.Value stored = pd.keys().read(key);
      if (stored.revision() != 0 && stored.text().equals(own)) {
        return stored;
      }
      long now = pd.timestamp();
      if (stored.revision() == 0 || Long.parseLong(stored.text()) < Tso.minus(now, LEASE)) {
        own = Long.toString(now);
        pd.keys().replace(key, stored, own);
      } else {
        Uninterruptibles.sleepUninterruptibly(POLL);
      }
    }
  }

  private <T> @Nullable T reach(FeedRecord record, Function<PdClient, T> call) {
    try {
      if (cluster == null) {
        cluster = new TikvCluster(ClusterFlags.parse(record.settings().asGiven()), PD_PATIENCE);
      }
      return pdIsAway ? null : call.apply(cluster.pd());
    } catch (TikvException e) {
      pdIsAway = true;
      return null;
    }
  }
}
