package io.tideline.iceberg;

import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.schema.TableInfo;
import io.tideline.core.destination.Copy;
import io.tideline.core.destination.Destination;
import io.tideline.core.destination.DestinationException;
import io.tideline.core.destination.DestinationSink;
import io.tideline.core.destination.Feed;
import io.tideline.core.destination.Finding;
import io.tideline.core.destination.RangeUse;
import io.tideline.core.destination.Review;
import io.tideline.core.destination.Upstream;
import io.tideline.iceberg.config.IcebergSettings;
import io.tideline.iceberg.config.Lake;
import io.tideline.iceberg.config.Marks;
import io.tideline.iceberg.upkeep.Orphans;
import io.tideline.iceberg.verify.IcebergCopy;
import io.tideline.iceberg.write.IcebergSink;
import io.tideline.iceberg.write.Reloads;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.jspecify.annotations.Nullable;

/** The feed's tables in an Iceberg catalog. */
final class IcebergDestination implements Destination {
  private final IcebergSettings settings;

  IcebergDestination(IcebergSettings settings) {
    this.settings = settings;
  }

  @Override
  public String name() {
    return "Iceberg";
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
  public Review check(Collection<TableDefinition> tables, Duration gcTtl) {
    return new Review(
        new Inspection(settings, null, true).run(tables),
        "ICEBERG TABLE",
        table ->
            Lake.identifier(table.database(), TableInfo.parse(table.json()).name()).toString());
  }

  @Override
  public boolean emptiesToBackfill(TableDefinition table) {
    return new Reloads(settings).reloadsToBackfill(table);
  }

  @Override
  public @Nullable String refusalOfRanges() {
    return null;
  }

  @Override
  public RangeUse rangeUse() {
    return RangeUse.JOINED_FROM_SHARDS;
  }

  /**
   * A restore asks nothing here: the job checks each table, and waits for a catalog that is away.
   */
  @Override
  public DestinationSink prepare(Feed feed, Start start, Consumer<String> warnings)
      throws DestinationException {
    if (start != Start.RESTORE) {
      Upstream upstream = feed.upstream();
      Inspection inspection = new Inspection(settings, feed.id(), upstream.loadsAtStart());
      for (Finding finding : inspection.run(upstream.tablesAt(upstream.firstPosition()))) {
        if (finding.level() == Finding.Level.ERROR) {
          throw new DestinationException(finding.text(), true);
        }
        if (finding.level() == Finding.Level.WARNING) {
          warnings.accept(finding.text());
        }
      }
    }
    return new IcebergSink(name(), feed, settings);
  }

  @Override
  public Copy openCopy(Copy.Request request)
      throws DestinationException, InterruptedException, TimeoutException {
    return IcebergCopy.open(settings, request);
  }

  /**
   * The tables stay. With the job ended, their files that no snapshot has are orphans at any age.
   */
  @Override
  public boolean remove(String feedId) throws DestinationException {
    try (Lake lake = settings.catalog().open()) {
      try {
        return lake.tables().stream().mapToInt(id -> removeOrphans(lake, id, feedId)).sum() > 0;
      } catch (RuntimeException | LinkageError e) {
        throw lake.explained(e);
      }
    } catch (DestinationException e) {
      throw new DestinationException(
          "Files that the feed has written but not committed may stay beside its tables. "
              + e.getMessage(),
          false);
    }
  }

  private static int removeOrphans(Lake lake, TableIdentifier id, String feedId) {
    Table table;
    try {
      table = lake.find(id);
    } catch (ForbiddenException e) {
      // A table that the feed may not read is not one that it has written.
      return 0;
    }
    return table != null && feedId.equals(table.properties().get(Marks.FEED))
        ? Orphans.remove(table, System.currentTimeMillis(), Runnable::run)
        : 0;
  }
}
