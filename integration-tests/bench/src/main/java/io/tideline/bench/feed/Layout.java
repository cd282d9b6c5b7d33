package io.tideline.bench.feed;

/** Where the busy table's rows lie. Each of {@link Rows#REGIONS} series numbers its own. */
public enum Layout {
  /** A region for each series. */
  RANDOM(1),
  /** As many regions, with every row in the last. */
  ASCENDING(1),
  /** 64 regions, whose changes come as those of a feed that keeps up: prewrites, then commits. */
  LIVE(16);

  private final int stripes;

  Layout(int stripes) {
    this.stripes = stripes;
  }

  public int regions() {
    return Rows.REGIONS * stripes;
  }

  public int numberOf(long id) {
    int within = (int) (id % Rows.IDS_PER_REGION);
    return within % idsPerStripe() * stripes + within / idsPerStripe();
  }

  long id(int series, int number) {
    return Rows.id(series, number % stripes * idsPerStripe() + number / stripes);
  }

  int regionOf(int series, int number) {
    return this == ASCENDING ? regions() - 1 : series * stripes + number % stripes;
  }

  /** The first id of a region after the first. */
  long startOf(int region) {
    return this == ASCENDING ? region - regions() : (long) region * idsPerStripe();
  }

  private int idsPerStripe() {
    return Rows.IDS_PER_REGION / stripes;
  }
}
