package io.tideline.codec.row;

import io.tideline.codec.CodecException;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.TableInfo;
import java.time.ZoneId;
import java.util.Arrays;

/** The columns of one schema version, arranged for decoding. */
final class Layout {
  /** The position of a stored column that rows of this version do not show. */
  static final int SKIPPED = -1;

  final ColumnInfo[] columns;
  final Storage[] storage;
  final ZoneId zone;

  private final String table;
  private final long[] sortedIds;
  private final int[] positions;

  Layout(TableInfo info, ZoneId zone) {
    this.zone = zone.normalized();
    table = info.name();
    columns = info.rowColumns().toArray(ColumnInfo[]::new);
    storage = Arrays.stream(columns).map(Storage::of).toArray(Storage[]::new);
    sortedIds = Arrays.stream(columns).mapToLong(ColumnInfo::id).sorted().distinct().toArray();
    if (sortedIds.length != columns.length) {
      throw new CodecException("table `" + table + "` has two columns with one id");
    }
    positions = new int[columns.length];
    for (int i = 0; i < columns.length; i++) {
      positions[Arrays.binarySearch(sortedIds, columns[i].id())] = i;
    }
  }

  int positionOf(long id) {
    // Ids count from 1 without gaps until a column is dropped.
    if (id >= 1 && id <= sortedIds.length && sortedIds[(int) id - 1] == id) {
      return positions[(int) id - 1];
    }
    int found = Arrays.binarySearch(sortedIds, id);
    return found < 0 ? SKIPPED : positions[found];
  }

  /** Says where a failure happened: in the column at {@code position}, or else in the row. */
  CodecException failure(int position, CodecException cause) {
    String place = position == SKIPPED ? "a row" : "column `" + columns[position].name() + "`";
    return new CodecException(
        "cannot decode " + place + " of table `" + table + "`: " + cause.getMessage(), cause);
  }
}
