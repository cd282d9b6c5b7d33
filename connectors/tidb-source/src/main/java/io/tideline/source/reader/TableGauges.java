package io.tideline.source.reader;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.tideline.codec.schema.Names;
import io.tideline.source.event.TableFigures;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.metrics.MetricGroup;

/** The metrics that name tables. Any thread may read them. */
final class TableGauges {
  /** Flink cannot take a metric back, so names that have gone count too. */
  private static final int MOST_NAMES = 1000;

  private final MetricGroup group;
  private final Map<String, TableStream> tables;
  private final Stalls stalls;
  private final boolean forEachTable;
  private final Set<String> registered = new HashSet<>();

  /**
   * @param tables a live view that any thread may read
   */
  TableGauges(
      MetricGroup group, Map<String, TableStream> tables, Stalls stalls, boolean forEachTable) {
    this.group = group;
    this.tables = tables;
    this.stalls = stalls;
    this.forEachTable = forEachTable;
    group.gauge("topTables", this::top);
  }

  /** Call on the task thread, as a name gets its stream. */
  void onOpened(String name) {
    if (forEachTable && isTable(name) && registered.size() < MOST_NAMES && registered.add(name)) {
      MetricGroup own = group.addGroup("table", name.replace("`", ""));
      own.gauge("lagMillis", () -> figuresOf(name).lagMillis());
      own.gauge("rows", () -> figuresOf(name).rows());
    }
  }

  private TableFigures figuresOf(String name) {
    TableStream table = tables.get(name);
    return table == null
        ? new TableFigures(name, 0, 0)
        : new TableFigures(name, stalls.lagMillis(table), table.rowsEmitted());
  }

  private String top() {
    List<TableFigures> all =
        tables.keySet().stream().filter(TableGauges::isTable).map(this::figuresOf).toList();
    ArrayNode json = JsonNodeFactory.instance.arrayNode();
    Stream.concat(TableFigures.slowest(all).stream(), TableFigures.busiest(all).stream())
        .distinct()
        .forEach(
            table ->
                json.addObject()
                    .put("name", table.name())
                    .put("lagMillis", table.lagMillis())
                    .put("rows", table.rows()));
    return json.toString();
  }

  private static boolean isTable(String name) {
    return !Names.databaseKeyOf(name).equals(name);
  }
}
