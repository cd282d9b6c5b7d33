package io.tideline.iceberg.config;

import io.tideline.core.destination.DestinationException;
import io.tideline.core.settings.Redaction;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NotAuthorizedException;

/** Words the failures of catalogs and storage for the user, without the secrets that they quote. */
final class Complaints {
  private static final int MOST_CAUSES = 6;
  private static final int MOST_CHARS = 400;

  private final List<String> secrets;

  Complaints(List<String> secrets) {
    this.secrets = secrets;
  }

  /** None is permanent: a catalog, a bucket or a class path can be mended behind a running job. */
  DestinationException explained(Throwable failure) {
    List<String> messages = new ArrayList<>();
    String advice =
        "Check the sink URI, and that the catalog and the storage can be reached from here.";
    Throwable cause = failure;
    for (int i = 0; cause != null && i < MOST_CAUSES; i++, cause = cause.getCause()) {
      String message =
          masked(Objects.requireNonNullElse(cause.getMessage(), cause.getClass().getSimpleName()));
      if (messages.stream().noneMatch(earlier -> earlier.contains(message))) {
        messages.add(message);
      }
      if (cause instanceof ClassNotFoundException
          || cause instanceof LinkageError
          || message.contains("No suitable driver")
          || message.contains("No FileSystem for scheme")) {
        advice =
            "Put the jar that has this driver or class into Flink's lib/ directory, and into TIDELINE_CLASSPATH for the command line.";
      } else if (cause instanceof NotAuthorizedException || cause instanceof ForbiddenException) {
        advice = "Check the credentials in the sink URI, and what they are allowed to do.";
      }
    }
    return new DestinationException(
        "Iceberg: %s. %s".formatted(String.join(": ", messages), advice), false);
  }

  private String masked(String message) {
    String shown = message;
    for (String secret : secrets) {
      shown = shown.replace(secret, Redaction.MASK);
    }
    shown = shown.strip().lines().findFirst().orElse("").replaceFirst("\\.$", "");
    return shown.length() > MOST_CHARS ? shown.substring(0, MOST_CHARS) : shown;
  }
}
