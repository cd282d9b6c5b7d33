package io.tideline.mysql.rows;

import io.tideline.codec.row.Row;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.schema.ColumnType;
import io.tideline.codec.schema.Names;
import io.tideline.codec.schema.SqlType;
import io.tideline.codec.text.TextBuffer;
import io.tideline.core.rules.TableView;
import io.tideline.mysql.jdbc.Server;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The text of the statements that write one version of a table. Immutable. */
final class RowStatements {
  /** A statement for any number of rows. */
  record Shape(
      String head,
      BiConsumer<Row, TextBuffer> row,
      String separator,
      String tail,
      ToIntFunction<Row> emptyEnums) {}

  private final String table;
  private final List<ColumnInfo> columns;

  private final int[] written;
  private final int[] key;
  private final String columnList;

  /**
   * @param computed in lower case, the columns that the target generates itself
   */
  RowStatements(TableView view, Set<String> computed) {
    table = Names.quoted(view.database(), view.table().name());
    columns = view.columns();
    written =
        IntStream.of(view.shown())
            .filter(place -> !computed.contains(Names.lowerCase(columns.get(place).name())))
            .toArray();
    key = view.identity();
    columnList = names(written, name -> name);
  }

  boolean isKeyless() {
    return key.length == 0;
  }

  /** What tells rows apart, for messages. */
  String keyColumns() {
    return isKeyless() ? "all its columns" : "its key (" + names(key, name -> name) + ")";
  }

  /** An ENUM that a lax session has left without a label, which a strict one cannot write. */
  private int emptyEnums(Row row) {
    int count = 0;
    for (int place : written) {
      ColumnType type = columns.get(place).type();
      if (type.sqlType() == SqlType.ENUM
          && !row.isNull(place)
          && (row.getLong(place) < 1 || row.getLong(place) > type.elements().size())) {
        count++;
      }
    }
    return count;
  }

  Shape insert() {
    return values("INSERT", "");
  }

  Shape replace() {
    return values("REPLACE", "");
  }

  /** TiDB's VALUES() reverses the bytes of a BIT value that takes eight. */
  boolean canUpsert(Server server) {
    return !server.isTidb()
        || columns.stream()
            .map(ColumnInfo::type)
            .noneMatch(type -> type.sqlType() == SqlType.BIT && type.length() > 7 * Byte.SIZE);
  }

  /** The target counts two for a row that it changes, and one for a row that is new or the same. */
  Shape upsert() {
    return values(
        "INSERT",
        " ON DUPLICATE KEY UPDATE " + names(written, name -> name + "=VALUES(" + name + ")"));
  }

  /** For one row at a time. */
  Shape update() {
    return shape(
        "UPDATE " + table + " SET ",
        (row, out) -> {
          for (int i = 0; i < written.length; i++) {
            ColumnInfo column = columns.get(written[i]);
            out.append((i == 0 ? "" : ",") + Names.quoted(column.name()) + "=");
            Literals.appendAssigned(row, written[i], column.type(), out);
          }
          out.append(" WHERE ");
          equalities(row, key, " AND ", out);
        },
        "",
        "");
  }

  /** For one row at a time if the table has no key. */
  Shape delete(Server server) {
    String head = "DELETE FROM " + table + " WHERE ";
    if (isKeyless()) {
      return shape(
          head,
          (row, out) -> {
            for (int i = 0; i < written.length; i++) {
              out.append(i == 0 ? "" : " AND ");
              Literals.appendSame(row, written[i], columns.get(written[i]), server, out);
            }
            if (server.isMariadb()) {
              preferSameJson(row, out);
            }
          },
          "",
          " LIMIT 1");
    }
    return key.length == 1
        ? shape(
            head + names(key, name -> name) + " IN (",
            (row, out) -> literal(row, key[0], out),
            ",",
            ")")
        : shape(head + "(", (row, out) -> equalities(row, key, " AND ", out), ") OR (", ")");
  }

  private Shape shape(String head, BiConsumer<Row, TextBuffer> row, String separator, String tail) {
    return new Shape(head, row, separator, tail, this::emptyEnums);
  }

  private void preferSameJson(Row row, TextBuffer out) {
    String before = " ORDER BY ";
    for (int place : written) {
      if (columns.get(place).type().sqlType() == SqlType.JSON && !row.isNull(place)) {
        out.append(before);
        Literals.appendOtherText(row, place, columns.get(place), out);
        before = ", ";
      }
    }
  }

  private Shape values(String verb, String tail) {
    return shape(
        verb + " INTO " + table + " (" + columnList + ") VALUES (",
        (row, out) -> {
          for (int i = 0; i < written.length; i++) {
            if (i > 0) {
              out.appendByte(',');
            }
            literal(row, written[i], out);
          }
        },
        "),(",
        ")" + tail);
  }

  private void equalities(Row row, int[] places, String separator, TextBuffer out) {
    for (int i = 0; i < places.length; i++) {
      out.append((i == 0 ? "" : separator) + Names.quoted(columns.get(places[i]).name()) + "=");
      literal(row, places[i], out);
    }
  }

  private void literal(Row row, int place, TextBuffer out) {
    Literals.append(row, place, columns.get(place).type(), out);
  }

  private String names(int[] places, UnaryOperator<String> text) {
    return IntStream.of(places)
        .mapToObj(place -> text.apply(Names.quoted(columns.get(place).name())))
        .collect(Collectors.joining(","));
  }
}
