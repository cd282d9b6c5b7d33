package io.tideline.simulator;

import io.tideline.simulator.core.Hold;
import io.tideline.simulator.core.Simulation;
import io.tideline.simulator.feed.FeedHub;
import io.tideline.simulator.feed.FeedSettings;
import io.tideline.simulator.mvcc.MvccStore;
import io.tideline.simulator.pd.PlacementDriver;
import io.tideline.simulator.region.Region;
import io.tideline.simulator.region.Regions;
import io.tideline.simulator.store.Stores;
import io.tideline.simulator.tidb.Tidb;

/** The state of one cluster. */
final class Parts {
  final Simulation simulation;
  final MvccStore mvcc;
  final Regions regions;
  final Stores stores = new Stores();
  final PlacementDriver pd;
  final FeedHub hub;
  final Tidb tidb;

  Parts(Simulation simulation, int storeCount, FeedSettings settings) {
    this.simulation = simulation;
    mvcc = new MvccStore(simulation);
    regions = new Regions(storeCount);
    pd = new PlacementDriver(simulation, regions);
    hub = new FeedHub(simulation, mvcc, regions, settings);
    tidb = new Tidb(simulation, mvcc, regions);
  }

  /** To the next store that is up. Without one, the same store is elected again. */
  void moveLeader(Region region, boolean withHint) {
    int next = region.leader();
    do {
      next = next % regions.stores() + 1;
    } while (next != region.leader() && stores.down.contains(next));
    regions.moveLeader(region, next, withHint);
  }

  Hold stopStore(int store) {
    stores.down.add(store);
    hub.breakStreams(one -> one == store);
    regions.all().stream()
        .filter(region -> region.leader() == store)
        .forEach(region -> moveLeader(region, true));
    return simulation.hold(() -> stores.down.remove(store));
  }
}
