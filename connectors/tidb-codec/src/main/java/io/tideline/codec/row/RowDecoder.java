package io.tideline.codec.row;

import io.tideline.codec.CodecException;
import io.tideline.codec.key.ByteReader;
import io.tideline.codec.key.RecordKeys;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.TableInfo;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Decodes the rows of one schema version. A column comes from the value, else from the key, else
 * from its origin default. Immutable, so any number of its rows can be alive at once.
 */
public final class RowDecoder {
  private static final long NO_TIME = -1;

  private final Layout layout;
  private final boolean integerHandle;
  private final int[] handleColumns;

  /** What every row starts from: the defaults, with the handle's columns unset. */
  private final Row template;

  private final int[] columnsWithoutDefault;
  private final Substitution substitution;

  public RowDecoder(TableInfo table) {
    this(table, ZoneOffset.UTC);
  }

  /**
   * @param zone what TIMESTAMP values are shown in
   */
  public RowDecoder(TableInfo table, ZoneId zone) {
    this(table, zone, Map.of());
  }

  /**
   * @param substitutes by a column's place in the row
   */
  public RowDecoder(TableInfo table, ZoneId zone, Map<Integer, Substitute> substitutes) {
    layout = new Layout(table, zone);
    substitution = new Substitution(layout, substitutes);
    integerHandle = table.handle() == TableInfo.Handle.INTEGER;
    handleColumns =
        table.handleColumns().stream().mapToInt(c -> layout.positionOf(c.id())).toArray();
    if (table.handle() != TableInfo.Handle.ROW_ID
        && !isUsable(handleColumns, layout, integerHandle)) {
      throw new CodecException("table `" + table.name() + "` has a malformed primary key");
    }
    template = new Row(layout);
    IntStream.Builder unset = IntStream.builder();
    for (int i = 0; i < layout.columns.length; i++) {
      int column = i;
      if (Arrays.stream(handleColumns).noneMatch(part -> part == column)) {
        OriginDefaults.fill(layout.columns[column], column, template);
        if (template.isUnset(column)) {
          unset.add(column);
        }
      }
    }
    columnsWithoutDefault = unset.build().toArray();
  }

  /** A row of the defaults that the columns are declared with; NULL where that is no constant. */
  public static Row declaredDefaults(TableInfo table) {
    return declaredDefaults(table, ZoneOffset.UTC);
  }

  /** The same, with TIMESTAMP values shown in a zone. */
  public static Row declaredDefaults(TableInfo table, ZoneId zone) {
    Row row = new Row(new Layout(table, zone));
    for (int i = 0; i < row.layout().columns.length; i++) {
      OriginDefaults.fillDeclared(row.layout().columns[i], i, row);
    }
    return row;
  }

  /**
   * A row of the values that added columns have in older rows; NULL where that is no constant, and
   * for the columns that the table was created with.
   */
  public static Row originDefaults(TableInfo table, ZoneId zone) {
    Row row = new Row(new Layout(table, zone));
    for (int i = 0; i < row.layout().columns.length; i++) {
      ColumnInfo column = row.layout().columns[i];
      row.setNull(i);
      if (column.originDefault() != null || column.originDefaultBits() != null) {
        OriginDefaults.fill(column, i, row);
      }
    }
    return row;
  }

  /** What it gives for added columns in older rows; NULL where that is no constant. */
  public Row olderValues() {
    Row row = new Row(template, new byte[0], new byte[0]);
    IntStream.range(0, layout.columns.length).filter(row::isUnset).forEach(row::setNull);
    substitution.applyTo(row);
    return row;
  }

  /** Decodes a raw key and its value, or throws {@link CodecException}. */
  public Row decode(byte[] key, byte[] value) {
    return decode(key, value, NO_TIME);
  }

  /**
   * @param epochMillis when the row is seen. A row that is older than a column with the default
   *     CURRENT_DATE has no value for it, and TiDB shows the day of the query
   */
  public Row decode(byte[] key, byte[] value, long epochMillis) {
    Row row = new Row(template, key, value);
    if (RowFormatV2.matches(value)) {
      RowFormatV2.readRow(value, layout, row);
    } else {
      Datums.readRow(value, layout, row);
    }
    for (int column : handleColumns) {
      if (row.isUnset(column)) {
        readHandle(key, column, row);
      }
    }
    for (int column : columnsWithoutDefault) {
      if (row.isUnset(column)) {
        row.setNumber(column, dayOf(epochMillis, column));
      }
    }
    substitution.applyTo(row);
    return row;
  }

  private long dayOf(long epochMillis, int column) {
    if (epochMillis == NO_TIME
        || !"CURRENT_DATE".equalsIgnoreCase(layout.columns[column].originDefault())) {
      throw layout.failure(
          column,
          new CodecException(
              "the row is older than the column, whose default is not a constant; give the column a value in every row, then start a feed after that"));
    }
    LocalDate day = LocalDate.ofInstant(Instant.ofEpochMilli(epochMillis), layout.zone);
    return TimeText.pack(day.getYear(), day.getMonthValue(), day.getDayOfMonth(), 0, 0, 0, 0);
  }

  /** Fills only what the value lacks: for other strings, the key may hold just a sort key. */
  private void readHandle(byte[] key, int firstUnset, Row row) {
    int current = firstUnset;
    try {
      ByteReader in = RecordKeys.handle(key);
      if (integerHandle) {
        if (in.remaining() != Long.BYTES) {
          throw new CodecException("the key does not hold an integer handle");
        }
        row.setNumber(current, in.comparableLong());
        return;
      }
      for (int column : handleColumns) {
        current = column;
        Datums.read(in, layout, row.isUnset(column) ? column : Layout.SKIPPED, row);
        if (row.isNull(column)) {
          throw new CodecException("a part of the primary key is NULL");
        }
      }
    } catch (CodecException e) {
      throw layout.failure(current, e);
    }
  }

  private static boolean isUsable(int[] handleColumns, Layout layout, boolean integerHandle) {
    return handleColumns.length > 0
        && Arrays.stream(handleColumns).noneMatch(column -> column == Layout.SKIPPED)
        && (!integerHandle || layout.storage[handleColumns[0]].isInteger());
  }
}
