package io.tideline.kafka.route;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.codec.row.Row;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.IndexInfo;
import io.tideline.codec.schema.Names;
import io.tideline.codec.text.TextBuffer;
import io.tideline.core.rules.Dispatcher;
import io.tideline.core.rules.TableView;
import io.tideline.core.rules.UnfitTableException;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** TiCDC's partition hash for one version of a table, so that keys stay where they were. */
public final class Partitioner {
  private final boolean byTs;
  private final long tableHash;
  private final int[] columns;
  private final byte[][] names;
  private final CRC32 crc = new CRC32();

  /**
   * @throws UnfitTableException if the table lacks the dispatcher's index or columns
   */
  public Partitioner(TableView view, @Nullable Dispatcher dispatcher) {
    byTs = dispatcher != null && dispatcher.by() == Dispatcher.By.TS;
    crc.update((view.source().database() + view.source().table()).getBytes(UTF_8));
    tableHash = crc.getValue();
    columns = dispatcher == null ? new int[0] : hashedColumns(view, dispatcher);
    names =
        Arrays.stream(columns)
            .mapToObj(i -> view.column(i).name().getBytes(UTF_8))
            .toArray(byte[][]::new);
  }

  /** The partition of all the table's rows; empty if that depends on the row. */
  public OptionalInt onlyPartition(int partitions) {
    return partitions == 1 || (!byTs && columns.length == 0)
        ? OptionalInt.of((int) Long.remainderUnsigned(tableHash, partitions))
        : OptionalInt.empty();
  }

  /**
   * @param row the new one, or the old one of a delete
   */
  public int partition(long commitTs, Row row, int partitions, TextBuffer scratch) {
    long hash = byTs ? commitTs : tableHash;
    for (int i = 0; i < columns.length; i++) {
      if (!row.isNull(columns[i])) {
        scratch.clear();
        scratch.append(names[i]);
        row.appendText(columns[i], scratch);
        crc.reset();
        crc.update(scratch.array(), 0, scratch.length());
        hash ^= crc.getValue();
      }
    }
    return (int) Long.remainderUnsigned(hash, partitions);
  }

  private static int[] hashedColumns(TableView view, Dispatcher dispatcher) {
    String index = dispatcher.index();
    return switch (dispatcher.by()) {
      case TABLE, TS -> new int[0];
      case COLUMNS -> places(view, dispatcher.columns());
      case INDEX_VALUE ->
          index == null
              ? TableView.handleKey(view.table(), view.columns())
              : places(view, columnsOf(view, index));
    };
  }

  private static List<String> columnsOf(TableView view, String name) {
    for (IndexInfo index : view.table().indexes()) {
      if (index.isPublic() && (index.unique() || index.primary()) && same(index.name(), name)) {
        return index.columns().stream().map(ColumnInfo::name).toList();
      }
    }
    if (same(name, "primary") && !view.table().handleColumns().isEmpty()) {
      // An integer handle has no index of its own.
      return view.table().handleColumns().stream().map(ColumnInfo::name).toList();
    }
    throw view.unfit(
        "its dispatcher names the unique index "
            + name
            + ", which it lacks. Correct sink.dispatchers");
  }

  private static int[] places(TableView view, List<String> names) {
    return names.stream().mapToInt(name -> place(view, name)).toArray();
  }

  private static int place(TableView view, String name) {
    for (int i = 0; i < view.columns().size(); i++) {
      if (same(view.column(i).name(), name)) {
        return i;
      }
    }
    throw view.unfit(
        "its dispatcher needs column "
            + name
            + ", which is missing or virtual. Correct sink.dispatchers");
  }

  private static boolean same(String a, String b) {
    return Names.lowerCase(a).equals(Names.lowerCase(b));
  }
}
