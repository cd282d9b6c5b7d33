package io.tideline.mysql.rows;

import com.fasterxml.jackson.databind.JsonNode;
import io.tideline.codec.CodecException;
import io.tideline.codec.key.RecordKeys;
import io.tideline.codec.row.Row;
import io.tideline.codec.row.RowDecoder;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.SqlType;
import io.tideline.codec.schema.TableInfo;
import io.tideline.codec.schema.TableKeys;
import io.tideline.state.RawRow;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.zip.CRC32;

/**
 * Deals the changes of one version of a table to lanes. A lane keeps its order, and rows that any
 * unique key could find equal share one. The target stores a position for each lane, so this
 * function must never change.
 */
public final class Lanes {
  public static final int COUNT = 16;

  private final boolean byHandle;
  private final int[] places;
  private final RowDecoder decoder;

  public Lanes(TableInfo table, JsonNode json) {
    decoder = new RowDecoder(table);
    boolean clustered = table.handle() != TableInfo.Handle.ROW_ID;
    List<List<ColumnInfo>> keys = new ArrayList<>();
    table.indexes().stream()
        .filter(
            index ->
                index.isPublic()
                    && (index.unique() || index.partlyUnique())
                    && !(clustered && index.primary()))
        .forEach(index -> keys.add(index.columns()));
    // TiKV's key of a clustered row is already made of sort keys and prefixes.
    byHandle = clustered && keys.isEmpty();
    if (clustered) {
      keys.add(table.handleColumns());
    }
    // Rows without a key are found by their values, and so must all keep their order.
    boolean keyed = TableKeys.stored(table).findAny().isPresent();
    List<ColumnInfo> columns = table.rowColumns();
    places =
        IntStream.range(0, columns.size())
            .filter(
                place ->
                    keyed
                        && keys.stream().allMatch(key -> key.contains(columns.get(place)))
                        && comparesByBytes(columns.get(place), json))
            .toArray();
  }

  /** The source has split each update of a unique key, so either image of a change serves. */
  public int of(RawRow change) {
    CRC32 hash = new CRC32();
    if (byHandle) {
      byte[] key = change.key();
      hash.update(key, RecordKeys.PREFIX_LENGTH, key.length - RecordKeys.PREFIX_LENGTH);
    } else if (places.length > 0) {
      Row row;
      try {
        row =
            decoder.decode(
                change.key(),
                Objects.requireNonNull(change.value() != null ? change.value() : change.oldValue()),
                0);
        for (int place : places) {
          byte[] text = row.isNull(place) ? new byte[0] : Literals.textOf(row, place);
          int length = text.length;
          // Most binary collations ignore trailing spaces.
          while (length > 0 && text[length - 1] == ' ') {
            length--;
          }
          hash.update(text, 0, length);
        }
      } catch (CodecException e) {
        // The writer decodes the row again, and names it in its error.
        return 0;
      }
    }
    return (int) (hash.getValue() % COUNT);
  }

  /** False where different values can be equal in an index: by collation, by prefix, or as ±0. */
  private static boolean comparesByBytes(ColumnInfo column, JsonNode table) {
    SqlType type = column.type().sqlType();
    if (!type.isString()) {
      return type != SqlType.FLOAT && type != SqlType.DOUBLE && type != SqlType.JSON;
    }
    for (JsonNode index : table.path("index_info")) {
      for (JsonNode part : index.path("idx_cols")) {
        if (index.path("is_unique").asBoolean()
            && part.path("offset").asInt() == column.offset()
            && part.path("length").asInt() > 0) {
          return false;
        }
      }
    }
    return table
        .path("cols")
        .path(column.offset())
        .at("/type/Collate")
        .asText()
        .matches("binary|.*_bin");
  }
}
