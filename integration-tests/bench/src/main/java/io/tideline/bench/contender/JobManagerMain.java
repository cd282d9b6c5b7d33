package io.tideline.bench.contender;

import org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint;

/** As {@link TidelineMain}, with the slots in other processes. Takes its REST and RPC ports. */
public final class JobManagerMain {
  private JobManagerMain() {}

  public static void main(String[] args) throws Exception {
    new StandaloneSessionClusterEntrypoint(LocalCluster.processSettings(args[0], args[1]))
        .startCluster();
    Orders.follow(words -> TidelineMain.start(words, args[0]));
  }
}
