package io.tideline.tikv.pd;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.tideline.proto.Metapb;
import io.tideline.tikv.TikvException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** The releases of a cluster's PD members and TiKV stores, which differ during an upgrade. */
public final class ClusterVersions {
  private final List<ServerVersion> servers;

  private ClusterVersions(List<ServerVersion> servers) {
    this.servers = servers;
  }

  /** Asks PD, and so blocks. */
  public static ClusterVersions of(PdClient pd) {
    List<ServerVersion> servers = new ArrayList<>();
    pd.memberVersions()
        .forEach(
            (name, version) -> servers.add(new ServerVersion("PD", "member " + name, version)));
    pd.stores().stream()
        .filter(store -> !isTiflash(store))
        .forEach(store -> servers.add(ServerVersion.of(store)));
    return new ClusterVersions(servers);
  }

  /** Such as {@code PD 8.5.6 (3), TiKV 8.1.2 (1), TiKV 8.5.7 (2)}, with the number of servers. */
  public String summary() {
    Map<String, Long> counts =
        servers.stream().collect(groupingBy(ClusterVersions::label, TreeMap::new, counting()));
    return counts.entrySet().stream()
        .map(count -> "%s (%d)".formatted(count.getKey(), count.getValue()))
        .collect(joining(", "));
  }

  /** One line for each release that is newer than this Tideline knows. */
  public List<String> warnings() {
    return servers.stream()
        .map(ServerVersion::warning)
        .filter(Objects::nonNull)
        .distinct()
        .toList();
  }

  /**
   * @throws TikvException.Permanent if a server is too old
   */
  public void requireSupported() {
    servers.forEach(ServerVersion::requireSupported);
  }

  @Override
  public String toString() {
    return summary();
  }

  private static String label(ServerVersion server) {
    String version = server.version().replaceFirst("^v", "");
    return server.product() + " " + (version.isEmpty() ? "of unknown version" : version);
  }

  /** TiFlash leads no region and is never read from, so its version does not matter. */
  private static boolean isTiflash(Metapb.Store store) {
    return store.getLabelsList().stream()
        .anyMatch(
            label -> label.getKey().equals("engine") && label.getValue().startsWith("tiflash"));
  }
}
