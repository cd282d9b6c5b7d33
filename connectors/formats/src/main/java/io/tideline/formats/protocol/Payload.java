package io.tideline.formats.protocol;

import org.jspecify.annotations.Nullable;

/** A message that has no topic yet. */
public record Payload(byte @Nullable [] key, byte @Nullable [] value) {
  public long size() {
    return (key == null ? 0L : key.length) + (value == null ? 0L : value.length);
  }
}
