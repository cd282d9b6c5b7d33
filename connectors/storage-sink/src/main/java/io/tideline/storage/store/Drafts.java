package io.tideline.storage.store;

import java.util.UUID;

/** Names for small files that are written first and moved into place then. */
public final class Drafts {
  private static final String PREFIX = "draft-";

  private Drafts() {}

  public static String next() {
    return Store.PRIVATE + "/" + PREFIX + UUID.randomUUID();
  }

  public static boolean isOne(String name) {
    return name.startsWith(PREFIX);
  }
}
