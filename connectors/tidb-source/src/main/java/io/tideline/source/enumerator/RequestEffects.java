package io.tideline.source.enumerator;

import io.tideline.codec.catalog.Catalog;
import io.tideline.codec.catalog.SchemaChange;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.schema.TableInfo;
import io.tideline.codec.schema.TableKeys;
import io.tideline.source.request.Request;
import io.tideline.source.settings.SourceSettings;
import io.tideline.source.split.Errand;
import io.tideline.source.split.KeySpans;
import io.tideline.source.split.SnapshotPoint;
import io.tideline.tikv.KeyRange;
import io.tideline.tikv.Tso;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns requests, and {@code --resnapshot}, into changes of the names that they concern. */
record RequestEffects(Catalog catalog, SourceSettings settings) {
  private static final Logger LOG = LoggerFactory.getLogger(RequestEffects.class);

  /** Takes a change, and the errand that it stands for, if it does. */
  interface Out {
    void accept(SchemaChange change, @Nullable Errand errand);
  }

  /**
   * The catalog must stand at the request's ts.
   *
   * @throws RoutingConflictException if a new filter would give two tables one name
   */
  void apply(Request request, Out out) {
    if (request.ask() instanceof Request.Filter filter) {
      refilter(filter.rules(), request.placedTs(), out);
    } else if (request.ask() instanceof Request.Backfill backfill) {
      backfill(backfill, request.placedTs(), out);
    } else if (request.ask() instanceof Request.Cut cut) {
      TableDefinition table = catalog.tables().get(cut.name());
      if (table != null) {
        LOG.info(
            "From {} on, {} is read in {} key range(s).",
            Tso.describe(request.placedTs()),
            cut.name(),
            Math.max(1, cut.ranges().size()));
        out.accept(
            new SchemaChange(cut.name(), request.placedTs(), table, null),
            new Errand.Cut(cut.ranges()));
      }
    }
  }

  void apply(Resnapshot resnapshot, Out out) {
    TableDefinition table = find(resnapshot.name(), resnapshot.ts());
    if (table != null) {
      reload(resnapshot.name(), table, resnapshot.ts(), out);
    }
  }

  private void refilter(List<String> rules, long ts, Out out) {
    Map<String, TableDefinition> before = catalog.tables();
    catalog.select(rules);
    Map<String, TableDefinition> after = catalog.tables();
    before.forEach(
        (name, table) -> {
          if (!after.containsKey(name)) {
            out.accept(new SchemaChange(name, ts, null, null), new Errand.Leave());
          }
        });
    after.forEach(
        (name, table) -> {
          TableDefinition former = before.get(name);
          // Routing can pass a name from a table that leaves to one that joins.
          if (former == null || !former.physicalIds().equals(table.physicalIds())) {
            boolean loads = former != null || settings.range().sendsExistingRows();
            out.accept(new SchemaChange(name, ts, table, null, false, loads), null);
          }
        });
    LOG.info("From {} on, the feed has {} table(s).", Tso.describe(ts), after.size());
  }

  private void backfill(Request.Backfill backfill, long ts, Out out) {
    TableDefinition table = find(backfill.name(), ts);
    if (table == null) {
      return;
    }
    if (settings.reloadRule().reloadsToBackfill(table)) {
      reload(backfill.name(), table, ts, out);
      return;
    }
    List<KeyRange> ranges = new ArrayList<>();
    for (long id : table.physicalIds()) {
      backfill.ranges().forEach(range -> ranges.add(KeyRange.of(range.start(id), range.end(id))));
    }
    boolean whole =
        ranges.isEmpty() || TableKeys.integerHandle(TableInfo.parse(table.json())) == null;
    out.accept(
        new SchemaChange(backfill.name(), ts, table, null),
        new Errand.Backfill(whole ? KeySpans.rowsOf(table) : KeySpans.of(ranges)));
  }

  private static void reload(String name, TableDefinition table, long ts, Out out) {
    LOG.warn(
        "Sending the rows of {} anew, as of {}.",
        name,
        Tso.describe(SnapshotPoint.after(ts).snapshotTs()));
    out.accept(new SchemaChange(name, ts, table, null, false, true), null);
  }

  private @Nullable TableDefinition find(String name, long ts) {
    TableDefinition table = catalog.tables().get(name);
    if (table == null) {
      LOG.warn("{} is not a captured table at {}, so it is not sent anew.", name, Tso.describe(ts));
    }
    return table;
  }
}
