package io.tideline.codec.row;

import java.util.Arrays;
import java.util.Map;

/** Puts {@link Substitute}s into the rows of one layout. */
final class Substitution {
  private final int[] columns;
  private final Substitute[] substitutes;
  private final Row constants;

  Substitution(Layout layout, Map<Integer, Substitute> byColumn) {
    columns = byColumn.keySet().stream().mapToInt(Integer::intValue).toArray();
    substitutes = byColumn.values().toArray(Substitute[]::new);
    constants = new Row(layout);
    byColumn.forEach(
        (column, substitute) -> {
          constants.setNull(column);
          if (substitute instanceof Substitute.Constant constant && constant.text() != null) {
            OriginDefaults.parse(constant.text(), layout.columns[column].type(), column, constants);
          }
        });
  }

  void applyTo(Row row) {
    for (int i = 0; i < columns.length; i++) {
      int column = columns[i];
      if (!(substitutes[i] instanceof Substitute.Mapped mapped)) {
        row.setAs(column, constants);
      } else if (!row.isNull(column)) {
        int offset = row.offset(column);
        byte[] value = Arrays.copyOfRange(row.array(column), offset, offset + row.length(column));
        row.setText(
            column,
            OriginDefaults.padded(
                mapped.function().apply(value), row.layout().columns[column].type()));
      }
    }
  }
}
