package io.tideline.kafka.config;

/**
 * A value as the user wrote it. Errors never show it: a typo can join it to a password.
 *
 * @param place begins a sentence about it, as in {@code feed.toml, line 3: sink.protocol}
 */
public record RawSetting(String value, String place) {
  IllegalArgumentException error(String problem) {
    return new IllegalArgumentException(place + " " + problem);
  }

  @Override
  public String toString() {
    return place;
  }
}
