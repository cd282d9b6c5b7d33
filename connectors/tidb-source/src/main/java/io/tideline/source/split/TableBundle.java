package io.tideline.source.split;

import io.tideline.state.format.Fields;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Names stored as one split, since Flink writes and indexes each split on its own. The enumerator
 * takes a bundle apart as soon as it is restored.
 *
 * @param tables never empty
 */
public record TableBundle(List<TableSplit> tables) implements FeedSplit {
  private static final int MOST_TABLES = 1024;

  public static List<TableBundle> of(List<TableSplit> tables) {
    List<TableBundle> bundles = new ArrayList<>();
    for (int from = 0; from < tables.size(); from += MOST_TABLES) {
      int to = Math.min(tables.size(), from + MOST_TABLES);
      bundles.add(new TableBundle(List.copyOf(tables.subList(from, to))));
    }
    return bundles;
  }

  /** A bundle's tables, or any other split as it is. */
  public static Stream<? extends FeedSplit> unpack(FeedSplit split) {
    return split instanceof TableBundle bundle ? bundle.tables.stream() : Stream.of(split);
  }

  static TableBundle readFields(DataInput in) throws IOException {
    List<TableSplit> tables = Fields.readList(TableSplit::readFields, in);
    if (tables.isEmpty()) {
      throw new IOException("a bundle has no tables");
    }
    return new TableBundle(tables);
  }

  @Override
  public void writeFields(DataOutput out) throws IOException {
    Fields.writeList(tables, TableSplit::writeFields, out);
  }

  @Override
  public String splitId() {
    return tables.get(0).name() + " and others";
  }
}
