package io.tideline.tikv.feed;

import io.tideline.proto.Cdcpb;
import io.tideline.tikv.TikvException;

/** Tells the errors that end a feed from those that end one registration. */
final class RegionErrors {
  private RegionErrors() {}

  /** Returns the name of an error that registering again can mend, and throws on any other. */
  static String retryableKind(Cdcpb.Error error, long regionId) {
    if (error.hasDuplicateRequest()) {
      throw new TikvException(
          "TiKV says that region " + regionId + " was subscribed twice. Please report this.");
    }
    if (error.hasCompatibility()) {
      throw new TikvException.Permanent(
          "TiKV refuses this kind of feed and asks for version %s. Check that it serves TiDB."
              .formatted(error.getCompatibility().getRequiredVersion()));
    }
    if (error.hasClusterIdMismatch()) {
      throw new TikvException.Permanent(
          "A store belongs to cluster %d, but PD to %d. Check the store addresses that PD lists."
              .formatted(
                  error.getClusterIdMismatch().getCurrent(),
                  error.getClusterIdMismatch().getRequest()));
    }
    // Only the name: the details hold keys.
    return error.getAllFields().keySet().stream()
        .findFirst()
        .map(field -> field.getName())
        .orElse("an unknown error");
  }
}
