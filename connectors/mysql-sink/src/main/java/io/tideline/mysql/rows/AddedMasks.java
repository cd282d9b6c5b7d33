package io.tideline.mysql.rows;

import io.tideline.codec.row.Row;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.Names;
import io.tideline.codec.schema.TableInfo;
import io.tideline.codec.text.TextBuffer;
import io.tideline.core.rules.TableView;
import java.time.ZoneOffset;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** The target fills an added column with its default, where the feed sends a mask's value. */
public final class AddedMasks {
  private AddedMasks() {}

  /** The statement that mends that; null if none is needed. A second run changes nothing. */
  public static @Nullable String update(TableView view, TableInfo before) {
    List<Integer> added =
        view.masks().keySet().stream()
            .filter(place -> isAdded(view.column(place), before) && view.masksOlderRows(place))
            .toList();
    if (added.isEmpty()) {
      return null;
    }
    Row older = view.decoder(ZoneOffset.UTC).olderValues();
    StringJoiner sql =
        new StringJoiner(
            ", ", "UPDATE " + Names.quoted(view.database(), view.table().name()) + " SET ", "");
    for (int place : view.shown()) {
      ColumnInfo column = view.column(place);
      String name = Names.quoted(column.name());
      if (added.contains(place)) {
        TextBuffer value = new TextBuffer();
        Literals.appendAssigned(older, place, column.type(), value);
        sql.add(name + " = " + value);
      } else if (column.declared().onUpdateNow()) {
        sql.add(name + " = " + name);
      }
    }
    return sql.toString();
  }

  private static boolean isAdded(ColumnInfo column, TableInfo before) {
    return before.rowColumns().stream()
        .noneMatch(
            old -> old.id() == column.id() || before.twinOf(old).orElse(old).id() == column.id());
  }
}
