package io.tideline.storage.store;

import io.tideline.core.Failures;
import io.tideline.core.destination.Feed;
import io.tideline.storage.config.Location;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.util.Objects;
import java.util.concurrent.Callable;

/** Words a store's failure. It restarts a job, which then waits for the store to come back. */
public final class Outage {
  private Outage() {}

  public static String describe(Location location, IOException failure) {
    if (failure instanceof MissingPluginException) {
      return String.valueOf(failure.getMessage());
    }
    // The JDK's messages for a file often have only its name.
    String cause =
        failure instanceof FileSystemException || failure.getMessage() == null
            ? failure.getClass().getSimpleName() + " " + Objects.toString(failure.getMessage(), "")
            : failure.getMessage();
    return "The storage at %s cannot be used: %s. %s"
        .formatted(
            location,
            cause.strip().replaceFirst("\\.$", ""),
            location.isLocal()
                ? "Check the directory, its permissions and the free space."
                : "Check the endpoint, the bucket and the keys.");
  }

  /** Runs an operator's work, and throws its failures as Flink and the feed's record need them. */
  public static <T> T guard(Feed feed, Location location, Callable<T> work) throws Exception {
    try {
      return work.call();
    } catch (MissingPluginException e) {
      throw feed.listener().noting(Failures.permanent(e.getMessage() + " Then resume the feed."));
    } catch (IOException e) {
      throw new IllegalStateException(describe(location, e), e);
    } catch (RuntimeException e) {
      throw feed.listener().noting(e);
    }
  }
}
