package io.tideline.simulator.tidb;

import io.tideline.simulator.types.Cell;
import java.util.List;

/**
 * The physical tables under a table: its own id, or range partitions over an integer column.
 *
 * @param column 0 if all rows go to one partition
 */
record Layout(long column, List<Partition> partitions) {
  /** Holds the values below its bound. One without a name is an unpartitioned table itself. */
  record Partition(long id, String name, long bound) {
    String boundText() {
      return bound == TableSpec.MAXVALUE ? "MAXVALUE" : Long.toString(bound);
    }
  }

  static Layout plain(long id) {
    return new Layout(0, List.of(new Partition(id, "", TableSpec.MAXVALUE)));
  }

  boolean isPartitioned() {
    return !partitions.get(0).name.isEmpty();
  }

  List<Long> ids() {
    return partitions.stream().map(Partition::id).toList();
  }

  long route(Row row) {
    Cell cell = row.cells().get(column);
    return partitions.stream()
        .filter(
            one ->
                cell == null
                    || one.bound == TableSpec.MAXVALUE
                    || cell.datum().number() < one.bound)
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("No partition takes this row: add one"))
        .id;
  }
}
