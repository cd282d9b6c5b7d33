package io.tideline.tikv.kv;

import com.google.protobuf.ByteString;
import io.tideline.proto.Kvrpcpb;
import io.tideline.proto.Kvrpcpb.ScanResponse;
import io.tideline.tikv.Backoff;
import io.tideline.tikv.KeyRange;
import io.tideline.tikv.TikvException;
import io.tideline.tikv.Tso;
import io.tideline.tikv.cluster.TikvCluster;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;

/**
 * Reads what was committed at or below one version. The caller must hold GC back: TiKV serves a
 * collected version without an error. Calls block; not thread-safe.
 */
public final class SnapshotScanner {
  public record Pair(byte[] key, byte[] value) {}

  /**
   * @param rest what is left of the range; empty at its end
   * @param storeId the store that served it
   * @param busy whether a store first turned it away for being busy
   */
  public record Page(List<Pair> pairs, KeyRange rest, long storeId, boolean busy) {
    public long bytes() {
      return pairs.stream().mapToLong(pair -> (long) pair.key.length + pair.value.length).sum();
    }
  }

  private static final long USUAL_PAGE_BYTES = 1 << 20;
  private static final int MAX_ROWS = 8192;

  /** A store counts as busy if a read would wait longer for one of its threads. */
  private static final int BUSY_MILLIS = 1;

  private final TikvCluster cluster;
  private final RegionCaller regions;
  private final LockResolver locks;
  private final long version;
  private final Set<Long> committingLater = new HashSet<>();

  /** TiKV limits a page by rows alone, so this starts low and follows their size. */
  private int limit = 16;

  public SnapshotScanner(TikvCluster cluster, long version) {
    this(cluster, version, new RegionCaller(cluster));
  }

  SnapshotScanner(TikvCluster cluster, long version, RegionCaller regions) {
    this.cluster = cluster;
    this.regions = regions;
    this.locks = new LockResolver(cluster);
    this.version = version;
  }

  /** Hands over each key and value of a bounded range once, in key order. */
  public void scan(KeyRange range, BiConsumer<byte[], byte[]> consumer) {
    KeyRange rest = range.requireBounded();
    while (!rest.isEmpty()) {
      Page page = page(rest, USUAL_PAGE_BYTES);
      page.pairs.forEach(pair -> consumer.accept(pair.key, pair.value));
      rest = page.rest;
    }
  }

  /** Reads the start of a bounded range, about {@code bytes} of it. A page can have no pairs. */
  public Page page(KeyRange range, long bytes) {
    return page(range, bytes, false);
  }

  /**
   * @param asksIfBusy whether the first try is to be turned away by a store whose reads queue up
   */
  public Page page(KeyRange range, long bytes, boolean asksIfBusy) {
    Backoff backoff = cluster.backoff();
    while (true) {
      RegionCaller.Reply<ScanResponse> reply = read(range.requireBounded(), asksIfBusy);
      ScanResponse response = reply.response();
      List<Pair> pairs = new ArrayList<>();
      Kvrpcpb.KeyError obstacle = response.hasError() ? response.getError() : null;
      for (int i = 0; obstacle == null && i < response.getPairsCount(); i++) {
        Kvrpcpb.KvPair pair = response.getPairs(i);
        if (pair.hasError()) {
          obstacle = pair.getError();
        } else {
          pairs.add(new Pair(pair.getKey().toByteArray(), pair.getValue().toByteArray()));
        }
      }
      if (obstacle != null && pairs.isEmpty()) {
        getPast(obstacle, backoff);
        continue;
      }
      ByteString next =
          obstacle == null && pairs.size() < limit
              ? range.intersect(reply.region()).end()
              : KeyRange.successor(response.getPairs(pairs.size() - 1).getKey());
      Page page = new Page(pairs, range.from(next), reply.storeId(), reply.busy());
      if (!pairs.isEmpty()) {
        long fitting = bytes * pairs.size() / page.bytes();
        limit = (int) Math.max(1, Math.min(fitting, Math.min(8L * limit, MAX_ROWS)));
      }
      return page;
    }
  }

  private RegionCaller.Reply<ScanResponse> read(KeyRange range, boolean asksIfBusy) {
    return regions.scan(
        range,
        asksIfBusy ? BUSY_MILLIS : 0,
        request ->
            request
                .setVersion(version)
                .setLimit(limit)
                .getContextBuilder()
                .addAllResolvedLocks(committingLater));
  }

  private void getPast(Kvrpcpb.KeyError obstacle, Backoff backoff) {
    if (!obstacle.hasLocked()) {
      throw new TikvException("TiKV refused a read at " + Tso.describe(version) + ".");
    }
    long startTs = obstacle.getLocked().getLockVersion();
    if (locks.resolve(obstacle.getLocked(), version) instanceof TxnStatus.Running running) {
      if (running.pushed()) {
        committingLater.add(startTs);
      } else if (!backoff.pause()) {
        throw new TikvException(
            "A read is blocked by running transaction %s. It can go on once that ends."
                .formatted(Tso.describe(startTs)));
      }
    }
  }
}
