package io.tideline.tikv.pd;

import com.google.protobuf.ByteString;
import io.grpc.stub.ClientCalls;
import io.tideline.proto.Etcd;
import io.tideline.proto.Metapb;
import io.tideline.proto.PDGrpc;
import io.tideline.proto.Pdpb;
import io.tideline.tikv.KeyRange;
import io.tideline.tikv.Memcomparable;
import io.tideline.tikv.Tso;
import io.tideline.tikv.rpc.Channels;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** PD's calls. Each blocks, and retries through leader changes. Thread-safe. */
public final class PdClient {
  private final PdLeader leader;
  private final StoreDirectory stores;
  private final PdStore keys;

  public PdClient(Channels channels, List<String> addresses, Duration patience) {
    leader = new PdLeader(channels, addresses, patience);
    stores = new StoreDirectory(channels, this::store);
    keys = new PdStore(leader);
  }

  public PdStore keys() {
    return keys;
  }

  /** Blocks only if PD has never answered. */
  public long clusterId() {
    if (leader.clusterId() == 0) {
      timestamp();
    }
    return leader.clusterId();
  }

  public long timestamp() {
    Pdpb.Timestamp timestamp =
        leader
            .call(
                // A stream of one request and one response.
                (pd, header) ->
                    ClientCalls.blockingUnaryCall(
                        pd.getChannel(),
                        PDGrpc.getTsoMethod(),
                        pd.getCallOptions(),
                        Pdpb.TsoRequest.newBuilder().setHeader(header).setCount(1).build()),
                Pdpb.TsoResponse::getHeader)
            .getTimestamp();
    return Tso.of(timestamp.getPhysical(), timestamp.getLogical());
  }

  /**
   * Returns the regions that cover a prefix of the range: without gaps, each with a leader. The
   * list is empty while PD knows no such region for the first key.
   */
  public List<Region> regions(KeyRange range, int limit) {
    Pdpb.ScanRegionsRequest.Builder request =
        Pdpb.ScanRegionsRequest.newBuilder()
            .setStartKey(Memcomparable.encode(range.start()))
            .setEndKey(Memcomparable.encode(range.end()))
            .setLimit(limit);
    Pdpb.ScanRegionsResponse response =
        leader.call(
            (pd, header) -> pd.scanRegions(request.setHeader(header).build()),
            Pdpb.ScanRegionsResponse::getHeader);
    List<Region> regions = new ArrayList<>();
    ByteString next = range.start();
    for (Pdpb.Region listed : response.getRegionsList()) {
      Region region = Region.of(listed.getRegion(), listed.getLeader());
      if (!range.contains(next) || !region.range().contains(next) || region.leader().getId() == 0) {
        break;
      }
      regions.add(region);
      next = region.range().end();
    }
    return regions;
  }

  /**
   * @throws TikvException.Permanent if the store's version is too old
   */
  public String storeAddress(long storeId) {
    return stores.address(storeId);
  }

  /** Call when a store cannot be reached: it may have come back at another address. */
  public void forgetStore(long storeId) {
    stores.forget(storeId);
  }

  /** The service safe points that have not expired, TiDB's own among them. */
  public List<ServiceEntry> serviceEntries() {
    String directory = ServiceEntry.directory(clusterId());
    List<Etcd.KeyValue> stored = keys.list(directory);
    if (stored.isEmpty()) {
      return List.of();
    }
    long now = Tso.millis(timestamp());
    return stored.stream()
        .map(entry -> ServiceEntry.parse(entry, directory))
        .filter(entry -> entry.isLiveAt(now))
        .toList();
  }

  /** The tasks that BR, Lightning and IMPORT INTO keep while they ingest, as {@code kind/name}. */
  public List<String> importTasks() {
    String directory = "/tidb/brie/import/";
    return keys.list(directory).stream()
        .map(task -> task.getKey().toStringUtf8().substring(directory.length()))
        .toList();
  }

  /** What TiKV may already have collected up to. It lags TiDB's decision by minutes. */
  long gcSafePoint() {
    return leader
        .call(
            (pd, header) ->
                pd.getGCSafePoint(
                    Pdpb.GetGCSafePointRequest.newBuilder().setHeader(header).build()),
            Pdpb.GetGCSafePointResponse::getHeader)
        .getSafePoint();
  }

  /** Returns the lowest entry of all services. PD stored nothing if that is above {@code ts}. */
  long updateServiceSafePoint(String serviceId, long ts, long ttlSeconds) {
    Pdpb.UpdateServiceGCSafePointRequest.Builder request =
        Pdpb.UpdateServiceGCSafePointRequest.newBuilder()
            .setServiceId(ByteString.copyFromUtf8(serviceId))
            .setSafePoint(ts)
            .setTtl(ttlSeconds);
    return leader
        .call(
            (pd, header) -> pd.updateServiceGCSafePoint(request.setHeader(header).build()),
            Pdpb.UpdateServiceGCSafePointResponse::getHeader)
        .getMinSafePoint();
  }

  /** Those that have not been removed for good. */
  List<Metapb.Store> stores() {
    Pdpb.GetAllStoresRequest.Builder request =
        Pdpb.GetAllStoresRequest.newBuilder().setExcludeTombstoneStores(true);
    return leader
        .call(
            (pd, header) -> pd.getAllStores(request.setHeader(header).build()),
            Pdpb.GetAllStoresResponse::getHeader)
        .getStoresList();
  }

  /**
   * By name. PD's list of members leaves their versions out, and its store keeps former members.
   */
  Map<String, String> memberVersions() {
    String directory = "/pd/" + Long.toUnsignedString(clusterId()) + "/member/";
    Map<String, String> stored = new HashMap<>();
    keys.list(directory)
        .forEach(
            entry -> stored.put(entry.getKey().toStringUtf8(), entry.getValue().toStringUtf8()));
    Pdpb.GetMembersResponse members =
        leader.call(
            (pd, header) -> pd.getMembers(Pdpb.GetMembersRequest.getDefaultInstance()),
            Pdpb.GetMembersResponse::getHeader);
    Map<String, String> versions = new TreeMap<>();
    for (Pdpb.Member member : members.getMembersList()) {
      String key = directory + Long.toUnsignedString(member.getMemberId()) + "/binary_version";
      versions.put(member.getName(), stored.getOrDefault(key, ""));
    }
    return versions;
  }

  private Metapb.Store store(long storeId) {
    Pdpb.GetStoreRequest.Builder request = Pdpb.GetStoreRequest.newBuilder().setStoreId(storeId);
    return leader
        .call(
            (pd, header) -> pd.getStore(request.setHeader(header).build()),
            Pdpb.GetStoreResponse::getHeader)
        .getStore();
  }
}
