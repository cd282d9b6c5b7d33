package io.tideline.simulator.types;

import io.tideline.simulator.encoding.Datum;

/**
 * A value that is not NULL. All its forms are derived from what the workload gave.
 *
 * @param literal as SQL shows it: ENUM and SET by name
 * @param text as canal-json shows it
 */
public record Cell(ColumnType type, String literal, String text, Datum datum) {
  /** The same value after its column's type has changed. */
  public Cell castTo(ColumnType target) {
    if (target.equals(type)) {
      return this;
    }
    return target.cell(type.isBinaryString() ? datum.bytes().toByteArray() : literal);
  }
}
