package io.tideline.iceberg.types;

import io.tideline.codec.row.Row;
import io.tideline.codec.row.RowDecoder;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.text.TextBuffer;
import io.tideline.core.rules.TableView;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.DateTimeUtil;
import org.jspecify.annotations.Nullable;

/** A change of a TiDB table that Iceberg follows by changing its schema, and no row. */
public final class Evolution {
  /** Readers in other languages cannot parse a default outside these years, nor then the table. */
  private static final int FIRST_YEAR = 1;

  private final List<Consumer<UpdateSchema>> steps = new ArrayList<>();
  private final List<ColumnInfo> dropped;
  private final List<String> newNames = new ArrayList<>();

  /** By the name that a column has afterwards, the one by which the update knows it. */
  private final Map<String, String> formerNames = new LinkedHashMap<>();

  private Evolution(TableMapping before) {
    dropped = new ArrayList<>(before.columns());
  }

  /**
   * Null if the table must be loaded anew. The two versions must be one DDL apart.
   *
   * @throws UnfitTableException if Iceberg cannot hold one of them
   */
  public static @Nullable Evolution between(TableView before, TableView after) {
    TableMapping old = TableMapping.of(before);
    TableMapping now = TableMapping.of(after);
    Evolution evolution = new Evolution(old);
    List<String> order = new ArrayList<>(old.columns().stream().map(ColumnInfo::name).toList());
    for (int place : after.shown()) {
      ColumnInfo column = after.column(place);
      ColumnInfo former = formerOf(column, before, after);
      boolean followed;
      if (former != null) {
        // One that the selector has hidden so far has values that Iceberg lacks.
        followed =
            evolution.dropped.remove(former)
                && Objects.equals(
                    before.masks().get(before.columns().indexOf(former)), after.masks().get(place))
                && evolution.change(former, column);
      } else {
        // A CHANGE that rewrites a column looks like a drop and an add.
        followed = !losesColumn(before, after) && evolution.add(after, place);
        order.add(column.name());
      }
      if (!followed) {
        return null;
      }
      if (former == null || !former.name().equals(column.name())) {
        evolution.newNames.add(column.name());
      }
      evolution.formerNames.put(column.name(), former == null ? column.name() : former.name());
    }
    if (before.table().partitioned() != after.table().partitioned()
        || old.usesRowKey() != now.usesRowKey()
        || (!now.usesRowKey()
            && !Set.copyOf(old.key())
                .equals(
                    now.key().stream()
                        .map(evolution.formerNames::get)
                        .collect(Collectors.toSet())))) {
      return null;
    }
    for (ColumnInfo column : evolution.dropped) {
      evolution.steps.add(update -> update.deleteColumn(column.name()));
      order.remove(column.name());
    }
    List<String> wanted = List.copyOf(evolution.formerNames.values());
    // Iceberg adds a column at the very end, behind those of the feed's own.
    boolean hasOwn = now.usesRowKey() || after.table().partitioned();
    if (!order.equals(wanted) || (hasOwn && !evolution.steps.isEmpty())) {
      evolution.steps.add(update -> reorder(wanted, update));
    }
    return evolution;
  }

  /** Whether the Iceberg schema stays as it is. */
  public boolean isEmpty() {
    return steps.isEmpty();
  }

  /** False if it drops a column that the table is partitioned by, which takes a new load. */
  public boolean fits(PartitionSpec spec) {
    return spec.fields().stream()
        .map(field -> spec.schema().findColumnName(field.sourceId()))
        .noneMatch(source -> dropped.stream().anyMatch(column -> column.name().equals(source)));
  }

  /** Of the columns that it adds or renames. */
  public List<String> newNames() {
    return List.copyOf(newNames);
  }

  /** Leaves the commit to the caller. */
  public UpdateSchema applyTo(UpdateSchema update) {
    steps.forEach(step -> step.accept(update));
    return update;
  }

  /** A MODIFY that rewrites a column gives it a new id, and leaves it its name. */
  private static @Nullable ColumnInfo formerOf(
      ColumnInfo column, TableView before, TableView after) {
    return Stream.concat(
            before.columns().stream().filter(old -> old.id() == column.id()),
            before.columns().stream()
                .filter(old -> isGone(old, after) && old.name().equalsIgnoreCase(column.name())))
        .findFirst()
        .orElse(null);
  }

  private static boolean losesColumn(TableView before, TableView after) {
    return before.columns().stream()
        .anyMatch(
            old ->
                isGone(old, after)
                    && after.columns().stream()
                        .noneMatch(now -> now.name().equalsIgnoreCase(old.name())));
  }

  private static boolean isGone(ColumnInfo old, TableView after) {
    return after.columns().stream().noneMatch(now -> now.id() == old.id());
  }

  /** A column that becomes NOT NULL stays optional: deleted rows in the files may hold NULL. */
  private boolean change(ColumnInfo from, ColumnInfo to) {
    // Under a lax sql_mode, a rewrite to NOT NULL gives each NULL a value.
    boolean fillsNulls = from.id() != to.id() && to.notNull() && !from.notNull();
    if (fillsNulls || !Widening.keepsValues(from.type(), to.type())) {
      return false;
    }
    String name = from.name();
    Type type = ColumnMapping.of(to.type()).type();
    if (!type.equals(ColumnMapping.of(from.type()).type())) {
      steps.add(update -> update.updateColumn(name, type.asPrimitiveType()));
    }
    if (from.notNull() && !to.notNull()) {
      steps.add(update -> update.makeColumnOptional(name));
    }
    if (!from.declared().comment().equals(to.declared().comment())) {
      steps.add(update -> update.updateColumnDoc(name, TableMapping.docOf(to)));
    }
    if (!name.equals(to.name())) {
      steps.add(update -> update.renameColumn(name, to.name()));
    }
    return true;
  }

  private boolean add(TableView table, int place) {
    ColumnInfo column = table.column(place);
    if (table.masksOlderRows(place)) {
      return false;
    }
    ColumnMapping mapping = ColumnMapping.of(column.type());
    Row older = RowDecoder.originDefaults(table.table(), ZoneOffset.UTC);
    Literal<?> value =
        older.isNull(place) ? null : literal(mapping.reader().read(older, place, new TextBuffer()));
    if (value == null
        && (column.notNull() || column.originDefault() != null || !older.isNull(place))) {
      return false;
    }
    String doc = TableMapping.docOf(column);
    steps.add(
        column.notNull()
            ? update -> update.addRequiredColumn(null, column.name(), mapping.type(), doc, value)
            : update -> update.addColumn(null, column.name(), mapping.type(), doc, value));
    return true;
  }

  /** Null for a value that cannot be a default in Iceberg. */
  private static @Nullable Literal<?> literal(Object value) {
    if (value instanceof LocalDate date) {
      return date.getYear() < FIRST_YEAR ? null : Literal.of(DateTimeUtil.daysFromDate(date));
    }
    if (value instanceof OffsetDateTime instant) {
      return literal(instant.toLocalDateTime());
    }
    if (value instanceof LocalDateTime time) {
      return time.getYear() < FIRST_YEAR
          ? null
          : Expressions.micros(DateTimeUtil.microsFromTimestamp(time));
    }
    return value instanceof List ? null : Expressions.lit(value);
  }

  private static void reorder(List<String> names, UpdateSchema update) {
    for (int i = names.size() - 1; i >= 0; i--) {
      update.moveFirst(names.get(i));
    }
  }
}
