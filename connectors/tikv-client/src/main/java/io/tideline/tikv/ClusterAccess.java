package io.tideline.tikv;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How to reach a cluster.
 *
 * @param pdAddresses {@code host:port} of one or more PD members
 * @param tls null for plaintext
 * @param hostMapping for a client outside the cluster's network: the host to dial in place of each
 *     that PD gives out
 */
public record ClusterAccess(
    List<String> pdAddresses,
    @Nullable TlsFiles tls,
    Map<String, String> hostMapping,
    AccessNames names)
    implements Serializable {
  private static final Pattern PD_ADDRESS =
      Pattern.compile("(?i)(?:(https?)://)?((?:[\\w.-]+|\\[[\\p{XDigit}:.]+]):(\\d{1,5}))/?");

  public ClusterAccess(List<String> pdAddresses, @Nullable TlsFiles tls) {
    this(pdAddresses, tls, Map.of(), AccessNames.PLAIN);
  }

  /**
   * @param members PD's, separated by commas
   * @throws IllegalArgumentException naming the setting that is wrong
   */
  public static ClusterAccess parse(
      String members,
      @Nullable String ca,
      @Nullable String cert,
      @Nullable String key,
      AccessNames names) {
    if ((cert == null) != (key == null) || (cert != null && ca == null)) {
      throw new IllegalArgumentException(
          "%s and %s go together, and need %s. Give all three."
              .formatted(names.cert(), names.key(), names.ca()));
    }
    List<String> addresses = new ArrayList<>();
    for (String member : members.split(",", -1)) {
      Matcher address = PD_ADDRESS.matcher(member.strip());
      if (!address.matches() || Integer.parseInt(address.group(3)) > 0xffff) {
        throw new IllegalArgumentException(
            names.pd() + " must list PD members as host:port, such as pd1:2379,pd2:2379.");
      }
      if (ca == null && "https".equalsIgnoreCase(address.group(1))) {
        throw new IllegalArgumentException(
            "%s uses https, and TLS needs %s, with %s and %s if the cluster asks for them."
                .formatted(names.pd(), names.ca(), names.cert(), names.key()));
      }
      addresses.add(address.group(2));
    }
    return new ClusterAccess(
        List.copyOf(addresses), ca == null ? null : new TlsFiles(ca, cert, key), Map.of(), names);
  }

  public ClusterAccess mapping(Map<String, String> hosts) {
    return new ClusterAccess(pdAddresses, tls, Map.copyOf(hosts), names);
  }
}
