package io.tideline.storage;

import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.schema.TableInfo;
import io.tideline.core.destination.Destination;
import io.tideline.core.destination.DestinationException;
import io.tideline.core.destination.DestinationSink;
import io.tideline.core.destination.Feed;
import io.tideline.core.destination.Findings;
import io.tideline.core.destination.Review;
import io.tideline.core.rules.UnfitTableException;
import io.tideline.storage.config.Location;
import io.tideline.storage.config.StorageSettings;
import io.tideline.storage.layout.Layout;
import io.tideline.storage.publish.PrivateFiles;
import io.tideline.storage.store.Deadline;
import io.tideline.storage.store.Drafts;
import io.tideline.storage.store.MissingPluginException;
import io.tideline.storage.store.Outage;
import io.tideline.storage.store.Store;
import io.tideline.storage.store.Workers;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One feed's prefix. */
final class StorageDestination implements Destination {
  private static final Duration PATIENCE = Duration.ofSeconds(20);
  private static final Duration REMOVAL_PATIENCE = Duration.ofMinutes(2);

  private final StorageSettings settings;
  private final Location location;

  StorageDestination(StorageSettings settings) {
    this.settings = settings;
    location = settings.location();
  }

  @Override
  public String name() {
    return "Storage";
  }

  @Override
  public List<String> notes() {
    return settings.notes();
  }

  @Override
  public Map<String, String> effectiveSettings() {
    return settings.effective();
  }

  @Override
  public Review check(Collection<TableDefinition> tables, Duration gcTtl)
      throws InterruptedException {
    Findings findings = new Findings();
    checkPrefix(findings);
    for (TableDefinition table : tables) {
      try {
        settings.rules().viewOf(table.database(), TableInfo.parse(table.json()));
      } catch (UnfitTableException e) {
        findings.error("Tables", String.valueOf(e.getMessage()));
      }
    }
    Layout layout = new Layout(settings);
    return new Review(
        findings.list(),
        "DIRECTORY",
        table -> {
          TableInfo info = TableInfo.parse(table.json());
          return layout.tableDirectory(table.database(), info.name(), info.id()) + "/";
        });
  }

  @Override
  public @Nullable String refusalOfRanges() {
    return null;
  }

  @Override
  public DestinationSink prepare(Feed feed, Start start, Consumer<String> warnings)
      throws DestinationException, InterruptedException {
    try {
      if (start == Start.RESTORE) {
        Store.open(location);
      } else {
        List<String> others = Deadline.within(PATIENCE, () -> tryOut(feed.id()));
        if (!others.isEmpty()) {
          throw new DestinationException(PrivateFiles.taken(location, others.get(0)), true);
        }
      }
    } catch (IOException e) {
      throw new DestinationException(
          Outage.describe(location, e), e instanceof MissingPluginException);
    }
    return new StorageSink(name(), feed, settings);
  }

  @Override
  public boolean remove(String feedId) throws DestinationException, InterruptedException {
    try (Workers workers = new Workers(settings.workers())) {
      Store store = Store.open(location);
      Deadline.within(PATIENCE, () -> store.list(Store.PRIVATE));
      return Deadline.within(REMOVAL_PATIENCE, () -> PrivateFiles.remove(store, workers, feedId));
    } catch (IOException e) {
      throw new DestinationException(
          "%s The feed's files in %s/%s are left behind."
              .formatted(Outage.describe(location, e), location, Store.PRIVATE),
          false);
    }
  }

  private void checkPrefix(Findings findings) throws InterruptedException {
    try {
      Store store = Store.open(location);
      List<String> feeds = Deadline.within(PATIENCE, () -> PrivateFiles.feedsOf(store));
      if (!feeds.isEmpty()) {
        findings.warning(
            name(),
            "%s belongs to the feed %s. Any other feed needs another prefix."
                .formatted(location, feeds.get(0)));
      } else if (Deadline.within(PATIENCE, () -> store.size(Layout.METADATA)) != Store.ABSENT) {
        findings.warning(
            name(),
            "%s has an earlier feed's files. They stay, and new ones follow them; stop that feed first, or use another prefix."
                .formatted(location));
      } else {
        findings.ok(
            name(),
            location
                + " can be read, and no feed writes there"
                + (location.isLocal() ? "; every TaskManager must see this same directory" : ""));
      }
    } catch (MissingPluginException e) {
      findings.warning(name(), location + " was not checked. " + e.getMessage());
    } catch (IOException e) {
      findings.error(name(), Outage.describe(location, e));
    }
  }

  /** Makes each kind of request that a job will. Returns the other feeds that write there. */
  private List<String> tryOut(String feedId) throws IOException {
    Store store = Store.open(location);
    List<String> others =
        PrivateFiles.feedsOf(store).stream().filter(id -> !id.equals(feedId)).toList();
    if (others.isEmpty()) {
      String first = Drafts.next();
      String second = Drafts.next();
      store.upload(first, null, new byte[1], 1);
      store.move(first, second);
      store.delete(second);
    }
    return others;
  }
}
