package io.tideline.source.event;

/** The name has no captured table, and no restore can replay its past: its state can go. */
public record TableRetired(String name) implements FeedEvent {
  @Override
  public String key() {
    return name;
  }
}
