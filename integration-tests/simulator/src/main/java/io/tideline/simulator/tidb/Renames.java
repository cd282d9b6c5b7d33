package io.tideline.simulator.tidb;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Function;

/** Plans RENAME TABLE. A table may be named more than once, as in a swap through a spare name. */
final class Renames {
  private record Move(TableInfo from, TableInfo to) {}

  private Renames() {}

  static Job plan(Catalog catalog, List<Rename> renames) {
    Map<Table, TableInfo> planned = new HashMap<>();
    List<Move> moves = new ArrayList<>();
    StringJoiner sql = new StringJoiner(", ", "RENAME TABLE ", "");
    for (Rename rename : renames) {
      TableInfo from = planned.getOrDefault(rename.table(), rename.table().info);
      TableInfo to = from.copy();
      to.database = catalog.database(rename.database());
      to.name = rename.name();
      for (Table other : catalog.tables) {
        TableInfo taken = planned.getOrDefault(other, other.info);
        if (!other.equals(rename.table())
            && taken.state != State.NONE
            && taken.sqlName().equalsIgnoreCase(to.sqlName())) {
          throw new IllegalArgumentException("Table " + to.sqlName() + " already exists");
        }
      }
      planned.put(rename.table(), to);
      moves.add(new Move(from, to));
      sql.add(from.sqlName() + " TO " + to.sqlName());
    }
    List<Table> listed = renames.stream().map(Rename::table).toList();
    int action = moves.size() == 1 ? Action.RENAME_TABLE : Action.RENAME_TABLES;
    Job job =
        new Job(
            catalog,
            action,
            moves.get(0).to.database,
            listed.stream().distinct().toList(),
            sql.toString());
    job.results = listed;
    job.formerly = job.tables.stream().map(table -> table.info).toList();
    setArguments(job, moves);
    job.visibleStep(
        State.PUBLIC,
        () ->
            renames.forEach(
                rename ->
                    rename
                        .table()
                        .change(
                            info -> {
                              info.database = catalog.database(rename.database());
                              info.name = rename.name();
                            })));
    return job.step(State.PUBLIC, () -> {});
  }

  private static void setArguments(Job job, List<Move> moves) {
    if (moves.size() == 1) {
      Move only = moves.get(0);
      job.argumentsV1 =
          List.of(
              only.from.database.id, Json.name(only.to.name), Json.name(only.from.database.name));
      job.argumentsV2 = named(only);
      return;
    }
    job.argumentsV1 =
        List.of(
            each(moves, move -> move.from.database.id), each(moves, move -> move.to.database.id),
            each(moves, move -> Json.name(move.to.name)), each(moves, move -> move.from.id),
            each(moves, move -> Json.name(move.from.database.name)),
                each(moves, move -> Json.name(move.from.name)));
    job.argumentsV2 = Map.of("rename_table_infos", each(moves, Renames::named));
  }

  private static List<Object> each(List<Move> moves, Function<Move, Object> field) {
    return moves.stream().map(field).toList();
  }

  private static ObjectNode named(Move move) {
    ObjectNode json =
        Json.object()
            .put("old_schema_id", move.from.database.id)
            .put("new_schema_id", move.to.database.id)
            .put("table_id", move.from.id);
    Json.set(json, "old_schema_name", Json.name(move.from.database.name));
    Json.set(json, "old_table_name", Json.name(move.from.name));
    return Json.set(json, "new_table_name", Json.name(move.to.name));
  }
}
