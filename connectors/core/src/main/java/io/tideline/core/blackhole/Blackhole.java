package io.tideline.core.blackhole;

import io.tideline.codec.catalog.TableDefinition;
import io.tideline.core.destination.Destination;
import io.tideline.core.destination.DestinationFactory;
import io.tideline.core.destination.DestinationSink;
import io.tideline.core.destination.Feed;
import io.tideline.core.destination.Review;
import io.tideline.core.destination.SinkConfig;
import io.tideline.core.settings.Redaction;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** {@code blackhole://}: decodes every row and discards it, to try a cluster or to size a job. */
public final class Blackhole implements DestinationFactory {
  @Override
  public List<String> schemes() {
    return List.of("blackhole");
  }

  @Override
  public String withoutSecrets(String sinkUri) {
    return Redaction.ofUri(sinkUri, name -> true);
  }

  @Override
  public Destination configure(String sinkUri, SinkConfig config) {
    return new Configured(
        sinkUri.strip().matches("[^:]*:/*")
            ? List.of()
            : List.of("sink URI: what follows blackhole:// has no effect and is ignored"));
  }

  private record Configured(List<String> notes) implements Destination {
    @Override
    public String name() {
      return "Blackhole";
    }

    @Override
    public Map<String, String> effectiveSettings() {
      return Map.of();
    }

    @Override
    public Review check(Collection<TableDefinition> tables, Duration gcTtl) {
      return new Review(List.of(), "TARGET", table -> "discarded");
    }

    @Override
    public @Nullable String refusalOfRanges() {
      return null;
    }

    @Override
    public DestinationSink prepare(Feed feed, Start start, Consumer<String> warnings) {
      return new DiscardingSink(name(), feed.decoding());
    }

    @Override
    public boolean remove(String feedId) {
      return false;
    }
  }
}
