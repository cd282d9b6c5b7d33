package io.tideline.simulator.region;

import io.tideline.proto.Metapb;
import io.tideline.simulator.core.KeyRange;
import io.tideline.simulator.encoding.Memcomparable;

/** A region at one moment. Each of the stores, numbered from 1, has a peer of it. */
public record Region(
    long id, KeyRange range, long version, long confVersion, int leader, int stores) {
  /** The bounds as PD and errors show them. */
  public KeyRange encodedRange() {
    return new KeyRange(
        Memcomparable.encodeBound(range.start()), Memcomparable.encodeBound(range.end()));
  }

  public Metapb.Peer leaderPeer() {
    return peer(leader);
  }

  public Metapb.Region meta() {
    KeyRange bounds = encodedRange();
    Metapb.Region.Builder meta =
        Metapb.Region.newBuilder()
            .setId(id)
            .setStartKey(bounds.start())
            .setEndKey(bounds.end())
            .setRegionEpoch(
                Metapb.RegionEpoch.newBuilder().setVersion(version).setConfVer(confVersion));
    for (int store = 1; store <= stores; store++) {
      meta.addPeers(peer(store));
    }
    return meta.build();
  }

  private Metapb.Peer peer(int store) {
    return Metapb.Peer.newBuilder().setId(id + store).setStoreId(store).build();
  }
}
