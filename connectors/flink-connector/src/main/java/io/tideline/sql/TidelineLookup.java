package io.tideline.sql;

import io.tideline.codec.format.TableEncoder;
import io.tideline.codec.row.Row;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.Names;
import io.tideline.core.Failures;
import io.tideline.source.decoded.FeedOptions;
import io.tideline.source.decoded.Leniency;
import io.tideline.source.decoded.RowLookup;
import io.tideline.source.decoded.TableVersion;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.LookupFunction;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.jspecify.annotations.Nullable;

/** Finds the row that a lookup join asks for. Flink requires a function to be public. */
@Internal
public final class TidelineLookup extends LookupFunction {
  private static final long serialVersionUID = 1L;

  private final FeedOptions.Lookups lookups;
  private final Query query;
  private final Leniency leniency;
  private final int[] joined;

  private transient RowLookup rows;
  private transient RowData.FieldGetter[] ofKey;
  private transient RowData.FieldGetter[] ofRow;
  private transient @Nullable TableVersion version;
  private transient TableEncoder<RowData> encoder;

  /**
   * @param joined the query's columns that the join compares, in the order of a lookup's values
   */
  @SuppressWarnings("NullAway.Init") // Flink calls open first.
  TidelineLookup(FeedOptions.Lookups lookups, Query query, Leniency leniency, int[] joined) {
    this.lookups = lookups;
    this.query = query;
    this.leniency = leniency;
    this.joined = joined;
  }

  /** Why the join's columns do not give a table's key; null if they do. */
  @Nullable String mismatch(TableVersion table) {
    for (ColumnInfo column : table.info().handleColumns()) {
      int at = indexOf(column);
      if (at < 0) {
        return "the join must compare every column of its primary key, and lacks `%s`"
            .formatted(column.name());
      }
      if (!column.type().sqlType().isString() && !typeOf(at).is(LogicalTypeFamily.EXACT_NUMERIC)) {
        return "its key's column `%s` must be declared as an integer or a DECIMAL"
            .formatted(column.name());
      }
    }
    return null;
  }

  @Override
  public void open(FunctionContext context) {
    rows = lookups.open();
    ofKey = new RowData.FieldGetter[joined.length];
    ofRow = new RowData.FieldGetter[joined.length];
    for (int i = 0; i < joined.length; i++) {
      ofKey[i] = RowData.createFieldGetter(typeOf(i).copy(true), i);
      ofRow[i] = RowData.createFieldGetter(typeOf(i).copy(true), joined[i]);
    }
  }

  @Override
  public Collection<RowData> lookup(RowData key) {
    List<RowData> found = new ArrayList<>(1);
    if (IntStream.range(0, joined.length).anyMatch(key::isNullAt)) {
      return found;
    }
    rows.read(
        new RowLookup.Request() {
          @Override
          public List<Object> keyIn(TableVersion table) {
            prepareFor(table);
            return table.info().handleColumns().stream()
                .map(
                    column ->
                        stored(Objects.requireNonNull(ofKey[indexOf(column)].getFieldOrNull(key))))
                .toList();
          }

          @Override
          public void found(TableVersion table, long ts, Row row) {
            encoder.row(ts, null, row, found::add);
          }
        });
    // Flink leaves all of the join's equalities to the lookup, those outside the key too.
    found.removeIf(
        row ->
            IntStream.range(0, joined.length)
                .anyMatch(
                    i ->
                        !Objects.deepEquals(
                            ofKey[i].getFieldOrNull(key), ofRow[i].getFieldOrNull(row))));
    return found;
  }

  @Override
  public void close() {
    if (rows != null) {
      rows.close();
    }
  }

  @SuppressWarnings("ReferenceEquality") // A lookup keeps its version until the table changes.
  private void prepareFor(TableVersion table) {
    if (table == version) {
      return;
    }
    List<String> problems =
        Stream.concat(query.mismatches(table).stream(), Stream.ofNullable(mismatch(table)))
            .toList();
    if (!problems.isEmpty()) {
      throw Failures.permanent(
          "Table %s no longer fits its lookup join: %s. Correct the query or the table's declaration."
              .formatted(table, String.join("; ", problems)));
    }
    encoder =
        new ChangelogFormat.Factory(query, leniency).create().forRows(table, true, none -> {});
    version = table;
  }

  private int indexOf(ColumnInfo column) {
    for (int i = 0; i < joined.length; i++) {
      if (Names.lowerCase(query.columns().getFields().get(joined[i]).getName())
          .equals(Names.lowerCase(column.name()))) {
        return i;
      }
    }
    return -1;
  }

  private LogicalType typeOf(int keyField) {
    return query.columns().getTypeAt(joined[keyField]);
  }

  /** A number that the column cannot hold gives some other key, whose row then fails the join. */
  private static Object stored(Object value) {
    if (value instanceof DecimalData decimal) {
      return decimal.toBigDecimal().longValue();
    }
    if (value instanceof Number number) {
      return number.longValue();
    }
    return value instanceof StringData text ? text.toBytes() : value;
  }
}
