package io.tideline.core.delivery;

import java.util.LinkedHashMap;
import java.util.Map;

/** A map that forgets the entry that was used longest ago once it has too many. */
public final class Recent<K, V> extends LinkedHashMap<K, V> {
  private static final long serialVersionUID = 1L;

  /** How many tables one subtask keeps prepared. */
  public static final int TABLES = 4096;

  private final int most;

  public Recent(int most) {
    super(16, 0.75f, /* accessOrder= */ true);
    this.most = most;
  }

  @Override
  protected boolean removeEldestEntry(Map.Entry<K, V> eldest) {
    return size() > most;
  }
}
