package io.tideline.core.destination;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One kind of destination. Name it in {@code META-INF/services} to have it found by its schemes.
 */
public interface DestinationFactory {
  /** Of its sink URIs, in lower case. */
  List<String> schemes();

  /** The config file's keys that it reads. One that ends in a dot stands for a whole section. */
  default List<String> keys() {
    return List.of();
  }

  /** The one of its {@link #keys} that holds a list of entries, each with a {@code matcher}. */
  default @Nullable String entryList() {
    return null;
  }

  /** Why one of TiCDC's keys for this destination cannot be honoured; null for any other key. */
  default @Nullable String refusalOf(String key) {
    return null;
  }

  /** The URI, which need not be valid, with its literal secrets masked. */
  String withoutSecrets(String sinkUri);

  /**
   * Connects to nothing, and resolves no secret.
   *
   * @throws IllegalArgumentException with the cause and the fix, and no text that could be a secret
   */
  Destination configure(String sinkUri, SinkConfig config);

  default boolean reads(String key) {
    return keys().stream()
        .anyMatch(own -> own.endsWith(".") ? key.startsWith(own) : key.equals(own));
  }
}
