package io.tideline.core.destination;

import io.tideline.core.settings.BadInputException;
import java.util.List;
import java.util.Locale;
import java.util.ServiceLoader;
import java.util.stream.Collectors;

/** The kinds of destination on the class path. */
public final class Destinations {
  private static final List<DestinationFactory> ALL =
      ServiceLoader.load(DestinationFactory.class, Destinations.class.getClassLoader()).stream()
          .map(ServiceLoader.Provider::get)
          .toList();

  private Destinations() {}

  public static List<DestinationFactory> all() {
    return ALL;
  }

  /**
   * @throws BadInputException if none has the URI's scheme
   */
  public static DestinationFactory of(String sinkUri) {
    String uri = sinkUri.strip().toLowerCase(Locale.ROOT);
    for (DestinationFactory factory : ALL) {
      if (factory.schemes().stream().anyMatch(scheme -> uri.startsWith(scheme + "://"))) {
        return factory;
      }
    }
    throw new BadInputException(
        "sink URI: it must start with one of %s. Any other destination has a job jar of its own."
            .formatted(
                ALL.stream()
                    .flatMap(factory -> factory.schemes().stream())
                    .sorted()
                    .map(scheme -> scheme + "://")
                    .collect(Collectors.joining(", "))));
  }
}
