package io.tideline.bench.feed;

import io.grpc.Server;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.tideline.harness.Loopback;
import io.tideline.simulator.SimulatedCluster;
import io.tideline.simulator.core.KeyRange;
import io.tideline.simulator.encoding.Keys;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.TableSpec;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** The simulator as PD and for the catalog, and a store of prepared frames for the tables. */
public final class PreparedCluster implements AutoCloseable {
  public static final String DATABASE = "bench";
  public static final String BUSY_TABLE = "t0";

  public final Changes changes;
  public final ExistingRows existing;
  public final String storeAddress;
  private final SimulatedCluster simulator;
  private final Server store;

  public PreparedCluster(Rows rows, int tables, int existingRows) throws IOException {
    this(rows, tables, existingRows, Layout.RANDOM);
  }

  public PreparedCluster(Rows rows, int tables, int existingRows, Layout layout)
      throws IOException {
    simulator =
        SimulatedCluster.builder()
            .stores(2)
            .pdMembers(1)
            .resolvedTsInterval(Duration.ofSeconds(1))
            .start();
    simulator.ddl().createDatabase(DATABASE).finish();
    var columns = rows.workload.columns();
    List<Table> all =
        simulator
            .ddl()
            .createTablesWithoutJob(
                IntStream.range(0, tables)
                    .mapToObj(
                        number -> TableSpec.table(DATABASE, "t" + (tables - 1 - number), columns))
                    .toArray(TableSpec[]::new));
    // Tables open in the order of their ids, so the last one waits longest for its first row.
    Table busy = all.get(tables - 1);
    for (int region = 1; region < layout.regions(); region++) {
      simulator.faults().splitAt(busy, layout.startOf(region));
    }
    int port = Loopback.freePort();
    storeAddress = Loopback.HOST + ":" + port;
    KeyRange keys = new KeyRange(Keys.table(all.get(0).id()).start(), Keys.table(busy.id()).end());
    List<Long> regions = simulator.handOver(keys, storeAddress);
    List<Long> busyRegions =
        List.copyOf(regions.subList(regions.size() - layout.regions(), regions.size()));
    Frames frames = new Frames(rows, layout, busy.recordKey(0));
    changes = new Changes(frames, layout, busyRegions, simulator::now);
    existing = new ExistingRows(frames, busyRegions, existingRows / Rows.REGIONS);
    store =
        NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), port))
            .addService(changes)
            .addService(existing)
            .permitKeepAliveTime(0, TimeUnit.SECONDS)
            .permitKeepAliveWithoutCalls(true)
            .build()
            .start();
  }

  public String pdAddresses() {
    return simulator.pdAddresses();
  }

  @Override
  public void close() {
    changes.close();
    store.shutdownNow();
    simulator.close();
  }
}
