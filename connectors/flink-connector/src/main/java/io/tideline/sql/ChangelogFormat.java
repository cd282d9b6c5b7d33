package io.tideline.sql;

import io.tideline.codec.format.TableEncoder;
import io.tideline.codec.row.Row;
import io.tideline.core.Failures;
import io.tideline.source.decoded.Leniency;
import io.tideline.source.decoded.TableFormat;
import io.tideline.source.decoded.TableStep;
import io.tideline.source.decoded.TableVersion;
import io.tideline.sql.types.Conversions;
import io.tideline.sql.types.FieldReader;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** A table's changes as Flink's full changelog. */
final class ChangelogFormat implements TableFormat<RowData> {
  record Factory(Query query, Leniency leniency) implements TableFormat.Factory<RowData> {
    @Override
    public TableFormat<RowData> create() {
      return new ChangelogFormat(query, leniency);
    }
  }

  private final Query query;
  private final Leniency leniency;
  private final Conversions conversions = new Conversions();

  private ChangelogFormat(Query query, Leniency leniency) {
    this.query = query;
    this.leniency = leniency;
  }

  @Override
  public void step(TableStep step, Consumer<RowData> out) {
    new DdlGuard(query, leniency.ignoreDdlRowChanges()).check(step);
  }

  @Override
  public TableEncoder<RowData> forRows(
      TableVersion table, boolean existing, Consumer<RowData> out) {
    List<String> mismatches = query.mismatches(table);
    if (!mismatches.isEmpty()) {
      throw Failures.permanent(
          "At the restored position, table %s does not fit its declaration: %s. Restore a savepoint from after the table was altered."
              .formatted(table, String.join("; ", mismatches)));
    }
    return new Encoder(table, existing);
  }

  private final class Encoder implements TableEncoder<RowData> {
    private final FieldReader[] fields;
    private final List<LongFunction<Object>> metadata;
    private final int[] keyFields;

    Encoder(TableVersion table, boolean existing) {
      fields =
          query.columns().getFields().stream()
              .map(
                  field ->
                      new FieldReader(
                          table,
                          field.getName(),
                          field.getType(),
                          leniency.invalidTimeAsNull(),
                          conversions))
              .toArray(FieldReader[]::new);
      metadata = query.metadata().stream().map(column -> column.reader(table, existing)).toList();
      keyFields =
          query.key().stream()
              .mapToInt(query.columns()::getFieldIndex)
              .filter(index -> index >= 0)
              .toArray();
    }

    @Override
    public void row(
        long commitTs, @Nullable Row before, @Nullable Row after, Consumer<RowData> out) {
      GenericRowData old = before == null ? null : convert(before, commitTs);
      GenericRowData now = after == null ? null : convert(after, commitTs);
      // Flink drops UPDATE_BEFORE ahead of an upsert sink, which would then keep the old key.
      boolean update = old != null && now != null && sameKey(old, now);
      if (old != null) {
        old.setRowKind(update ? RowKind.UPDATE_BEFORE : RowKind.DELETE);
        out.accept(old);
      }
      if (now != null) {
        now.setRowKind(update ? RowKind.UPDATE_AFTER : RowKind.INSERT);
        out.accept(now);
      }
    }

    private GenericRowData convert(Row row, long commitTs) {
      GenericRowData data = new GenericRowData(fields.length + metadata.size());
      for (int i = 0; i < fields.length; i++) {
        data.setField(i, fields[i].read(row));
      }
      for (int i = 0; i < metadata.size(); i++) {
        data.setField(fields.length + i, metadata.get(i).apply(commitTs));
      }
      return data;
    }

    private boolean sameKey(GenericRowData old, GenericRowData now) {
      for (int field : keyFields) {
        if (!Objects.deepEquals(old.getField(field), now.getField(field))) {
          return false;
        }
      }
      return true;
    }
  }
}
