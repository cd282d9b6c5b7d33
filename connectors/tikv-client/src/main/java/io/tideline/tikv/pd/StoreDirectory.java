package io.tideline.tikv.pd;

import io.tideline.proto.Metapb;
import io.tideline.tikv.rpc.Channels;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Where each store is. A store tells PD its version before it serves, and no entry outlives a
 * connection, so each store is checked again when an upgrade brings it back. Thread-safe.
 */
final class StoreDirectory {
  private static final Logger LOG = LoggerFactory.getLogger(StoreDirectory.class);

  private record Entry(String address, long losses) {}

  private final Channels channels;
  private final LongFunction<Metapb.Store> askPd;
  private final Map<Long, Entry> entries = new ConcurrentHashMap<>();
  private final Map<Long, String> versions = new ConcurrentHashMap<>();

  StoreDirectory(Channels channels, LongFunction<Metapb.Store> askPd) {
    this.channels = channels;
    this.askPd = askPd;
  }

  String address(long storeId) {
    Entry entry = entries.get(storeId);
    if (entry != null && entry.losses == channels.losses(entry.address)) {
      return entry.address;
    }
    Metapb.Store store = askPd.apply(storeId);
    ServerVersion version = ServerVersion.of(store);
    version.requireSupported();
    String warning = version.warning();
    if (!store.getVersion().equals(versions.put(storeId, store.getVersion())) && warning != null) {
      LOG.warn("At {}: {}", version.server(), warning);
    }
    entries.put(storeId, new Entry(store.getAddress(), channels.losses(store.getAddress())));
    return store.getAddress();
  }

  void forget(long storeId) {
    entries.remove(storeId);
  }
}
