package io.tideline.tikv.cluster;

import io.grpc.Channel;
import io.grpc.Status;
import io.tideline.tikv.Backoff;
import io.tideline.tikv.ClusterAccess;
import io.tideline.tikv.pd.PdClient;
import io.tideline.tikv.rpc.Channels;
import java.time.Duration;
import java.util.List;

/** A connection to a cluster: its PD and its stores. Thread-safe. */
public final class TikvCluster implements AutoCloseable {
  private final Channels channels;
  private final PdClient pd;
  private final Duration patience;

  /**
   * Connects at the first call, not here.
   *
   * @param patience how long a blocking call retries before it fails
   */
  public TikvCluster(ClusterAccess access, Duration patience) {
    this.channels = new Channels(access);
    this.pd = new PdClient(channels, access.pdAddresses(), patience);
    this.patience = patience;
  }

  /** In plaintext. */
  public TikvCluster(List<String> pdAddresses, Duration patience) {
    this(new ClusterAccess(pdAddresses, null), patience);
  }

  public PdClient pd() {
    return pd;
  }

  public Channel store(String address) {
    return channels.to(address);
  }

  /** Why a call to a store failed. */
  public String explain(Status status) {
    return channels.explain(status);
  }

  public Backoff backoff() {
    return new Backoff(patience);
  }

  @Override
  public void close() {
    channels.close();
  }
}
