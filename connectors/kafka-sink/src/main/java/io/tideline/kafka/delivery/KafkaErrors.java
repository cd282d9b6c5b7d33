package io.tideline.kafka.delivery;

import io.tideline.core.destination.DestinationException;
import io.tideline.core.settings.CredentialException;
import io.tideline.kafka.config.ClientSettings;
import java.util.ArrayList;
import java.util.List;
import javax.security.auth.login.LoginException;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidPartitionsException;
import org.apache.kafka.common.errors.InvalidReplicationFactorException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.SslAuthenticationException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Tells the errors that retrying cannot mend from the rest, and says what to do about each. */
final class KafkaErrors {
  private static final int DEEPEST_CAUSE = 20;

  private KafkaErrors() {}

  static DestinationException explain(Throwable failure, ClientSettings client) {
    String kafka = "Kafka at " + client.brokers();
    List<Throwable> causes = causes(failure);
    for (Throwable cause : causes) {
      if (cause instanceof CredentialException) {
        return new DestinationException(String.valueOf(cause.getMessage()), false);
      }
      if (isMissingClass(cause)) {
        return new DestinationException(
            "Kafka's client cannot load a class (%s). Name a plug-in's jar in Flink's pipeline.classpaths and in TIDELINE_CLASSPATH; it cannot load from Flink's lib/."
                .formatted(cause.getMessage()),
            // A class loader that Flink has closed gives this error too.
            !(cause instanceof NoClassDefFoundError));
      }
      if (cause instanceof LoginException) {
        return new DestinationException(
            "The login for %s failed (%s). Check the sasl.* properties, and that the token endpoint or KDC answers."
                .formatted(kafka, cause.getMessage()),
            false);
      }
      if (cause instanceof SslAuthenticationException) {
        return new DestinationException(
            "The TLS handshake with %s failed (%s). Check ca, cert and key, and that the broker's certificate names its host."
                .formatted(kafka, causes.get(causes.size() - 1).getMessage()),
            false);
      }
      if (cause instanceof AuthenticationException) {
        return new DestinationException(
            "%s refused the credentials (%s). Check sasl-mechanism, sasl-user and sasl-password."
                .formatted(kafka, cause.getMessage()),
            false);
      }
      if (cause instanceof InvalidReplicationFactorException) {
        // Brokers that are down count as missing.
        return new DestinationException(
            "%s cannot create a topic (%s). Lower replication-factor, or start more brokers."
                .formatted(kafka, cause.getMessage()),
            false);
      }
      String remedy = remedy(cause);
      if (remedy != null) {
        return new DestinationException(
            "%s refuses the feed (%s). %s.".formatted(kafka, cause.getMessage(), remedy), true);
      }
    }
    return new DestinationException(
        "%s cannot be reached (%s). Check that a broker is running, the address in the sink URI, and whether its listener expects TLS or SASL."
            .formatted(kafka, causes.get(causes.size() - 1).getMessage()),
        false);
  }

  /** Kafka and JAAS report one only in words. */
  private static boolean isMissingClass(Throwable cause) {
    String message = String.valueOf(cause.getMessage());
    return cause instanceof NoClassDefFoundError
        || (cause instanceof ConfigException && message.endsWith("could not be found."))
        || (cause instanceof LoginException && message.startsWith("No LoginModule found"));
  }

  /** Null if a retry may succeed. */
  private static @Nullable String remedy(Throwable cause) {
    if (cause instanceof AuthorizationException) {
      return "Grant the ACLs that the configuration page lists";
    }
    if (cause instanceof RecordTooLargeException || cause instanceof RecordBatchTooLargeException) {
      return "Raise the topic's max.message.bytes; or set max-message-bytes below it, and the error will name the row";
    }
    if (cause instanceof InvalidRecordException) {
      return "Check the topic's cleanup.policy: a compacted topic takes no message without a key";
    }
    if (cause instanceof UnsupportedVersionException) {
      return "Upgrade the brokers to Kafka 3.0 or later";
    }
    // The client has no type for this one.
    if (String.valueOf(cause.getMessage()).contains(Errors.INVALID_TRANSACTION_TIMEOUT.message())) {
      return "Lower transaction-timeout, or raise the broker's transaction.max.timeout.ms";
    }
    boolean refused =
        cause instanceof InvalidConfigurationException
            || cause instanceof InvalidTopicException
            || cause instanceof InvalidPartitionsException
            || cause instanceof PolicyViolationException
            // The client reports a failed DNS lookup as bad configuration.
            || (cause instanceof ConfigException
                && !String.valueOf(cause.getMessage()).contains("bootstrap"));
    return refused ? "Correct the sink's settings or the broker's" : null;
  }

  private static List<Throwable> causes(Throwable failure) {
    List<Throwable> causes = new ArrayList<>();
    for (Throwable cause = failure;
        cause != null && causes.size() < DEEPEST_CAUSE;
        cause = cause.getCause()) {
      causes.add(cause);
    }
    return causes;
  }
}
