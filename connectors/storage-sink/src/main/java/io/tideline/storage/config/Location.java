package io.tideline.storage.config;

import io.tideline.core.settings.Secret;
import java.io.Serializable;
import java.util.Map;

/**
 * The prefix that a feed writes under, in the terms of Flink's file systems.
 *
 * @param path without a slash at either end
 * @param settings with {@code secrets}, what replaces the cluster's settings of the file system.
 *     Both are empty if the cluster's apply
 */
public record Location(
    String scheme,
    String authority,
    String path,
    Map<String, String> settings,
    Map<String, Secret> secrets)
    implements Serializable {
  public boolean isLocal() {
    return scheme.equals("file");
  }

  public boolean hasOwnAccess() {
    return !settings.isEmpty() || !secrets.isEmpty();
  }

  @Override
  public String toString() {
    return scheme + "://" + authority + (path.isEmpty() ? "" : "/" + path);
  }
}
