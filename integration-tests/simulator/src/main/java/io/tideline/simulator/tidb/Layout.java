package io.tideline.simulator.tidb;

import io.tideline.simulator.types.Cell;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * The physical tables under a table: its own id, or range partitions over an integer column.
 *
 * @param column 0 if all rows go to one partition
 */
record Layout(long column, List<Partition> partitions) {
  static final String BEFORE_PARTITIONING = "pFullTable";
  static final String AFTER_PARTITIONING = "CollapsedPartitions";

  /** Holds the values below its bound. One without a name is an unpartitioned table itself. */
  record Partition(long id, String name, long bound) {
    /** Whether it stands for an unpartitioned table while its partitioning changes. */
    boolean holdsWholeTable() {
      return name.equals(BEFORE_PARTITIONING) || name.equals(AFTER_PARTITIONING);
    }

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

  Partition partition(String name) {
    return partitions.stream()
        .filter(one -> one.name.equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("There is no partition " + name));
  }

  /** This layout with some partitions swapped for others. */
  Layout replacing(List<Partition> leaving, List<Partition> joining) {
    List<Partition> result = new ArrayList<>(partitions);
    result.removeAll(leaving);
    result.addAll(joining);
    result.sort(Comparator.comparingLong(Partition::bound));
    if (result.isEmpty()
        || result.stream().map(Partition::bound).distinct().count() < result.size()) {
      throw new IllegalArgumentException("A table needs partitions with distinct bounds");
    }
    return new Layout(column, List.copyOf(result));
  }

  /** The partitions that another layout does not have. */
  Layout without(Layout other) {
    return new Layout(
        column, partitions.stream().filter(one -> !other.ids().contains(one.id)).toList());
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
