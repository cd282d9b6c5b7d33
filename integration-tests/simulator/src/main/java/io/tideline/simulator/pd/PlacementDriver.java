package io.tideline.simulator.pd;

import com.google.protobuf.ByteString;
import io.tideline.proto.Etcd;
import io.tideline.proto.Metapb;
import io.tideline.proto.Pdpb;
import io.tideline.simulator.core.Countdown;
import io.tideline.simulator.core.Hold;
import io.tideline.simulator.core.Simulation;
import io.tideline.simulator.region.Regions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The state that PD's members share. */
public final class PlacementDriver {
  public final SafePoints safePoints;
  public final RegionAnswers answers;
  public final Countdown headerErrors = new Countdown();

  /** As {@code kind/name}. */
  public final List<String> importTasks = new ArrayList<>();

  /** What clients have put into the store. */
  public final Map<String, Etcd.KeyValue> written = new TreeMap<>();

  private long revision;

  final List<Pdpb.Member> members = new ArrayList<>();
  final List<Metapb.Store> stores = new ArrayList<>();

  final List<String> memberVersions = new ArrayList<>();
  private final Simulation simulation;
  private int leader;
  private int elections;
  private int outages;

  public PlacementDriver(Simulation simulation, Regions regions) {
    this.simulation = simulation;
    this.safePoints = new SafePoints(simulation);
    this.answers = new RegionAnswers(simulation, regions);
  }

  /** The last member added leads, so that a client has to look beyond the first address. */
  public void addMember(String url) {
    memberVersions.add("v8.5.7");
    leader = members.size();
    members.add(
        Pdpb.Member.newBuilder()
            .setName("pd-" + leader)
            .setMemberId(leader + 1L)
            .addClientUrls(url)
            .build());
  }

  public void addStore(String address) {
    stores.add(
        Metapb.Store.newBuilder()
            .setId(stores.size() + 1L)
            .setAddress(address)
            .setVersion("8.5.7")
            .build());
  }

  public void setStoreAddress(int store, String address) {
    stores.set(store - 1, stores.get(store - 1).toBuilder().setAddress(address).build());
  }

  public void setStoreVersion(int store, String version) {
    stores.set(store - 1, stores.get(store - 1).toBuilder().setVersion(version).build());
  }

  public void setMemberVersion(int member, String version) {
    memberVersions.set(member, version);
  }

  public void moveLeader() {
    leader = (leader + 1) % members.size();
  }

  /** Nobody leads until the release, and then the next member does. */
  public Hold holdElection() {
    elections++;
    moveLeader();
    return simulation.hold(() -> elections--);
  }

  public Hold outage() {
    outages++;
    return simulation.hold(() -> outages--);
  }

  boolean isDown() {
    return outages > 0;
  }

  /** The leader's index, or -1 during an election. */
  int leader() {
    return elections > 0 ? -1 : leader;
  }

  public void put(String key, String value) {
    written.put(
        key,
        Etcd.KeyValue.newBuilder()
            .setValue(ByteString.copyFromUtf8(value))
            .setModRevision(++revision)
            .build());
  }
}
