package io.tideline.harness.destination;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Random;
import java.util.Set;

/** A server that feeds write to, and that a test can take away from them. */
public interface DestinationUnderTest extends AutoCloseable {
  /** As in {@code Kafka}. */
  String name();

  /** The jar that holds the job together with this destination. */
  Path jobJar(Path checkout);

  /**
   * Makes room for one feed, apart from all others.
   *
   * @param name the beginning of the feed's id
   * @param variety picks among the settings that must make no difference
   * @param bulky whether hundreds of megabytes will come
   */
  FeedTarget open(String name, Random variety, boolean bulky) throws IOException;

  /** Begins an outage for all feeds. */
  void stop();

  /** Ends the outage, with the data that the server had. */
  void restart() throws IOException;

  /** The ways in which {@link FeedTarget#cut} can break a feed's connections. */
  default Set<Cut> cuts() {
    return Set.of();
  }

  @Override
  void close() throws IOException;
}
