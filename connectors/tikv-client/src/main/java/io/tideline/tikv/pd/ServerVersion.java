package io.tideline.tikv.pd;

import io.tideline.proto.Metapb;
import io.tideline.tikv.TikvException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One server's release, held against those that this one knows.
 *
 * @param version as PD gives it; empty if it gives none
 */
record ServerVersion(String product, String server, String version) {
  private record Series(int major, int minor) {
    boolean isBefore(Series other) {
      return major < other.major || (major == other.major && minor < other.minor);
    }

    @Override
    public String toString() {
      return major + "." + minor;
    }
  }

  private static final Series OLDEST = new Series(7, 5);
  private static final Series NEWEST = new Series(8, 5);
  private static final Pattern FORM = Pattern.compile("v?(\\d{1,4})\\.(\\d{1,4})\\b.*");

  static ServerVersion of(Metapb.Store store) {
    return new ServerVersion(
        "TiKV", "store %d (%s)".formatted(store.getId(), store.getAddress()), store.getVersion());
  }

  void requireSupported() {
    Series series = series();
    if (series != null && series.isBefore(OLDEST)) {
      throw new TikvException.Permanent(
          "%s %s runs %s, which is too old. Upgrade %s to %s or later."
              .formatted(product, server, version, product, OLDEST));
    }
  }

  /**
   * The warning for a version that this release does not know, or null. It leaves the server's name
   * out, so that servers of one version share one line.
   */
  @Nullable String warning() {
    Series series = series();
    if (version.isEmpty() || (series != null && !NEWEST.isBefore(series))) {
      return null;
    }
    return "%s %s is not among the versions that this Tideline knows (%s to %s). Run the conformance suite against it, or upgrade Tideline."
        .formatted(product, version, OLDEST, NEWEST);
  }

  private @Nullable Series series() {
    Matcher parts = FORM.matcher(version);
    return parts.matches()
        ? new Series(Integer.parseInt(parts.group(1)), Integer.parseInt(parts.group(2)))
        : null;
  }
}
