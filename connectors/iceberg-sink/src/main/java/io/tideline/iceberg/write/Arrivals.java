package io.tideline.iceberg.write;

import io.tideline.codec.catalog.Ddl;
import io.tideline.codec.catalog.SchemaChange;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.schema.Names;
import io.tideline.codec.schema.TableInfo;
import io.tideline.core.delivery.ChangeBatch;
import io.tideline.core.delivery.SliceMark;
import io.tideline.core.delivery.TableSchema;
import io.tideline.iceberg.backlog.Entry;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** Says what each batch means for the Iceberg tables that it touches. Has no state. */
record Arrivals(Reloads reloads) implements FlatMapFunction<ChangeBatch, Arrival> {
  @Override
  public void flatMap(ChangeBatch batch, Collector<Arrival> out) {
    List<Entry> entries = new ArrayList<>();
    if (!batch.rows().isEmpty()) {
      entries.add(
          batch.existing() ? new Entry.Existing(batch.rows()) : new Entry.Rows(batch.rows()));
    }
    SliceMark slice = batch.slice();
    if (SliceMark.BEGINS.equals(slice)) {
      entries.add(new Entry.Slice(batch.completeThrough()));
    } else if (slice != null && !batch.existing() && !SliceMark.LEAVES.equals(slice)) {
      entries.add(
          new Entry.SliceEnd(
              batch.completeThrough(),
              slice.kind() == SliceMark.Kind.ENDS_PARTIAL,
              slice.replaced()));
    }
    SchemaChange change = batch.change();
    if (change != null) {
      Ddl ddl = change.ddl();
      // The other names of a rename have had their last rows, and get their change after this one.
      for (Ddl.Subject moved : ddl == null ? List.<Ddl.Subject>of() : handedOver(ddl)) {
        String name = Names.key(moved.formerDatabase(), moved.formerTable());
        Entry handover = new Entry.Removal(change.commitTs(), moved.database());
        if (name.equals(batch.name())) {
          entries.add(handover);
        } else {
          out.collect(new Arrival(name, List.of(handover), 0));
        }
      }
      TableSchema before = batch.schema();
      TableDefinition after = change.definition();
      if (after != null) {
        boolean opening = before == null && ddl == null && !change.joint();
        entries.add(
            new Entry.Change(change.commitTs(), kindOf(change, before, after), after, opening));
      } else if (before != null) {
        entries.add(new Entry.Removal(change.commitTs(), null));
      }
    }
    out.collect(new Arrival(batch.name(), entries, batch.completeThrough()));
    if (SliceMark.LEAVES.equals(slice)) {
      // The table would otherwise pass for idle, and get the tags of later syncpoints.
      out.collect(new Arrival(batch.name(), List.of(), Arrival.LEFT));
    }
  }

  private static Entry.Kind kindOf(
      SchemaChange change, @Nullable TableSchema before, TableDefinition after) {
    if (change.bringsRows()) {
      return Entry.Kind.LOAD;
    }
    if (change.joint()) {
      return Entry.Kind.TAKE;
    }
    boolean empty =
        before == null
            ? change.ddl() != null
            : Collections.disjoint(physicalIds(before.definition()), physicalIds(after));
    return empty ? Entry.Kind.EMPTY : Entry.Kind.KEEP;
  }

  /** The tables that a statement renames within the feed, and that are not loaded anew for it. */
  private List<Ddl.Subject> handedOver(Ddl first) {
    return first.tablesRenamedWithinFeed().stream()
        .filter(moved -> reloads.movesWhole(moved.formerSource(), moved.database(), moved.table()))
        .toList();
  }

  private static List<Long> physicalIds(TableDefinition table) {
    return TableInfo.parse(table.json()).physicalIds();
  }
}
