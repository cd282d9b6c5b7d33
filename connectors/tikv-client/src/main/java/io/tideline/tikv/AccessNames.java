package io.tideline.tikv;

import java.io.Serializable;

/** What the user calls the settings of a {@link ClusterAccess}. Errors name them so. */
public record AccessNames(String pd, String ca, String cert, String key) implements Serializable {
  public static final AccessNames PLAIN = new AccessNames("pd", "ca", "cert", "key");

  public String tlsFiles() {
    return ca + ", " + cert + " and " + key;
  }
}
