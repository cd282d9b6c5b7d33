package io.tideline.simulator;

import io.tideline.ledger.Ledger;
import io.tideline.simulator.core.KeyRange;
import io.tideline.simulator.core.KeySet;
import io.tideline.simulator.core.Sent;
import io.tideline.simulator.core.Simulation;
import io.tideline.simulator.encoding.Keys;
import io.tideline.simulator.feed.FeedService;
import io.tideline.simulator.feed.FeedSettings;
import io.tideline.simulator.feed.Feeds;
import io.tideline.simulator.pd.EtcdService;
import io.tideline.simulator.pd.PdMember;
import io.tideline.simulator.region.Region;
import io.tideline.simulator.store.KvService;
import io.tideline.simulator.tidb.ClusterDdl;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.TableSpec;
import io.tideline.simulator.tidb.Transaction;
import io.tideline.simulator.types.Column;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** PD members and TiKV stores on loopback ports, and the means to act out a scenario on them. */
public final class SimulatedCluster implements AutoCloseable {
  /** The meta keys of all databases and tables. */
  public static final KeySet CATALOG = () -> List.of(Keys.CATALOG);

  private final Parts parts;
  private final Servers servers = new Servers();
  private final List<String> pdAddresses = new ArrayList<>();
  private final List<String> storeAddresses = new ArrayList<>();
  private final Faults faults;

  private SimulatedCluster(Builder options) {
    Simulation simulation = new Simulation(options.seed, options.strict, options.clockBehind);
    parts =
        new Parts(
            simulation,
            options.stores,
            new FeedSettings(options.resolvedTsInterval, options.feedV2, options.feedMemoryQuota));
    faults = new Faults(parts, options.seed);
    synchronized (simulation) {
      for (int store = 1; store <= options.stores; store++) {
        storeAddresses.add(
            servers.start(
                options.storeTls,
                new KvService(simulation, parts.mvcc, parts.regions, parts.stores, store)
                    .bindService(),
                FeedService.of(parts.hub, parts.stores, store)));
        parts.pd.addStore(storeAddresses.get(store - 1));
      }
      for (int member = 0; member < options.pdMembers; member++) {
        pdAddresses.add(
            servers.start(
                options.pdTls,
                new PdMember(simulation, parts.pd, parts.mvcc, member).bindService(),
                new EtcdService(simulation, parts.pd).bindService()));
        parts.pd.addMember(
            (options.pdTls == null ? "http://" : "https://") + pdAddresses.get(member));
      }
      parts.hub.start();
    }
  }

  public static Builder builder() {
    return new Builder();
  }

  /** Every member's {@code host:port}, joined by commas. At first the last one leads. */
  public String pdAddresses() {
    return String.join(",", pdAddresses);
  }

  /** A fresh timestamp, above every commit so far and below every later one. */
  public long now() {
    synchronized (parts.simulation) {
      return parts.simulation.oracle().next();
    }
  }

  /** Moves PD's clock ahead of the wall clock for good, which ages locks and safe points. */
  public void advanceClock(Duration forward) {
    synchronized (parts.simulation) {
      parts.simulation.oracle().jump(forward);
    }
  }

  /**
   * Runs a transaction whose timestamps are the same in every run, and returns its commit ts. They
   * count up from {@code time}, which must lie ahead. Advance the clock past it afterwards.
   */
  public long commitAt(Instant time, Consumer<Transaction> writes) {
    synchronized (parts.simulation) {
      parts.simulation.oracle().countFrom(time);
      Transaction transaction = begin();
      writes.accept(transaction);
      return transaction.commit();
    }
  }

  public Ledger ledger() {
    return parts.tidb.ledger();
  }

  /** The users' tables and views that exist now. */
  public List<Table> tables() {
    return parts.tidb.tables();
  }

  /** Creates the database too, if there is none. */
  public Table createTable(String database, String name, Column... columns) {
    return createTable(TableSpec.table(database, name, columns));
  }

  public Table createTable(TableSpec spec) {
    return parts.tidb.createTable(spec);
  }

  public ClusterDdl ddl() {
    return parts.tidb.ddl();
  }

  /** {@code mysql.tidb_ddl_job}, to aim faults at or to change the row format of. */
  public Table jobTable() {
    return parts.tidb.jobTable();
  }

  public Transaction begin() {
    return parts.tidb.begin();
  }

  /** Lets no DDL step fall inside a writer's transaction, as TiDB's metadata locks do. */
  public void betweenDdlSteps(Runnable writer) {
    synchronized (parts.simulation) {
      writer.run();
    }
  }

  /**
   * Has PD name another server in place of the last store, as the leader of these keys and no
   * others. Returns their regions' ids, in key order.
   */
  public List<Long> handOver(KeyRange keys, String address) {
    synchronized (parts.simulation) {
      int last = storeAddresses.size();
      parts.pd.setStoreAddress(last, address);
      parts
          .regions
          .all()
          .forEach(
              region ->
                  parts.regions.moveLeader(region, region.range().overlaps(keys) ? last : 1, true));
      return parts.regions.overlapping(() -> List.of(keys)).stream().map(Region::id).toList();
    }
  }

  /** What clients have written to PD's key-value store. */
  public Map<String, String> pdKeys() {
    Map<String, String> keys = new TreeMap<>();
    synchronized (parts.simulation) {
      parts.pd.written.forEach((key, stored) -> keys.put(key, stored.getValue().toStringUtf8()));
    }
    return keys;
  }

  /** Writes a key there, given its value or null, as a client does with a comparison. */
  public void updatePdKey(String key, Function<@Nullable String, String> change) {
    synchronized (parts.simulation) {
      parts.pd.put(key, change.apply(pdKeys().get(key)));
    }
  }

  public Faults faults() {
    return faults;
  }

  public Restarts restarts() {
    return new Restarts(parts, servers, pdAddresses, storeAddresses);
  }

  public Gc gc() {
    return new Gc(parts);
  }

  public Feeds feeds() {
    return new Feeds(parts.hub);
  }

  /** How often the cluster has sent something. */
  public long sent(Sent what) {
    return parts.simulation.sent(what);
  }

  /** Waits until the cluster has sent something at least once. */
  public void awaitSent(Sent what) {
    parts.simulation.await(what.name(), () -> sent(what) > 0);
  }

  /** The number of locks on these keys, of any kind. */
  public int locks(KeySet keys) {
    synchronized (parts.simulation) {
      return keys.ranges().stream().mapToInt(range -> parts.mvcc.locks(range).size()).sum();
    }
  }

  /** Returns the violations so far and forgets them, for a test that expects some. */
  public List<String> takeViolations() {
    return parts.simulation.takeViolations();
  }

  /** Stops the servers, and throws an AssertionError if a client broke a rule. */
  @Override
  public void close() {
    parts.simulation.stop();
    servers.stop();
    List<String> violations = takeViolations();
    if (!violations.isEmpty()) {
      throw new AssertionError(
          "The simulated cluster saw violations:\n  " + String.join("\n  ", violations));
    }
  }

  /** The options of a cluster. */
  public static final class Builder {
    private long seed = 1;
    private int stores = 3;
    private int pdMembers = 3;
    private boolean strict = true;
    private boolean feedV2 = true;
    private Duration clockBehind = Duration.ZERO;
    private long feedMemoryQuota = 256 << 20;
    private Duration resolvedTsInterval = Duration.ofMillis(50);

    private @Nullable ServerTls pdTls;
    private @Nullable ServerTls storeTls;

    private Builder() {}

    public Builder seed(long value) {
      seed = value;
      return this;
    }

    /** Starts PD's clock in the past, to act out the history behind a stored savepoint. */
    public Builder clockAt(Instant start) {
      clockBehind = Duration.between(start, Instant.now());
      return this;
    }

    public Builder stores(int count) {
      stores = count;
      return this;
    }

    public Builder pdMembers(int count) {
      pdMembers = count;
      return this;
    }

    /** With false, nothing is a violation: reads below the safe point just return less. */
    public Builder strict(boolean value) {
      strict = value;
      return this;
    }

    /** Stores answer EventFeedV2 with UNIMPLEMENTED, as before TiKV 7.3. */
    public Builder withoutFeedV2() {
      feedV2 = false;
      return this;
    }

    /** The bytes that may wait for a slow reader before its subscriptions are congested. */
    public Builder feedMemoryQuota(long bytes) {
      feedMemoryQuota = bytes;
      return this;
    }

    public Builder resolvedTsInterval(Duration interval) {
      resolvedTsInterval = interval;
      return this;
    }

    public Builder pdTls(ServerTls files) {
      pdTls = files;
      return this;
    }

    public Builder storeTls(ServerTls files) {
      storeTls = files;
      return this;
    }

    public SimulatedCluster start() {
      if (stores < 1 || pdMembers < 1) {
        throw new IllegalArgumentException("A cluster needs at least one store and one PD member");
      }
      return new SimulatedCluster(this);
    }
  }
}
