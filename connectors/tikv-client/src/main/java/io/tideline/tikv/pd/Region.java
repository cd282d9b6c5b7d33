package io.tideline.tikv.pd;

import io.tideline.proto.Metapb;
import io.tideline.tikv.KeyRange;
import io.tideline.tikv.Memcomparable;

/** A region as PD last heard of it, which may be out of date. */
public record Region(long id, Metapb.RegionEpoch epoch, KeyRange range, Metapb.Peer leader) {
  static Region of(Metapb.Region region, Metapb.Peer leader) {
    KeyRange range =
        new KeyRange(
            Memcomparable.decodeBound(region.getStartKey()),
            Memcomparable.decodeBound(region.getEndKey()));
    return new Region(region.getId(), region.getRegionEpoch(), range, leader);
  }

  public Region ledBy(Metapb.Peer newLeader) {
    return new Region(id, epoch, range, newLeader);
  }
}
