package io.tideline.formats.canal;

import static io.tideline.formats.canal.Envelope.quote;
import static io.tideline.formats.protocol.Json.bytes;

import io.tideline.codec.row.Row;
import io.tideline.codec.schema.ColumnInfo;
import io.tideline.codec.text.TextBuffer;
import io.tideline.formats.protocol.FormatSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** A row's {@code sqlType} and {@code mysqlType}: fixed text, but for unsigned integers. */
final class TypeFields {
  /** The text up to and including one unsigned column's type, in both its forms. */
  private record Choice(int column, long signedMax, byte[] narrow, byte[] wide) {}

  private final Choice[] choices;
  private final byte[] rest;

  TypeFields(List<ColumnInfo> columns, int[] places, FormatSettings settings) {
    List<Choice> found = new ArrayList<>();
    StringBuilder text = new StringBuilder(",\"sqlType\":{");
    StringJoiner mysqlTypes = new StringJoiner(",", "},\"mysqlType\":{", "}");
    for (int i : places) {
      ColumnInfo column = columns.get(i);
      String key = quote(column.name()) + ":";
      mysqlTypes.add(key + quote(CanalTypes.mysqlType(column.type(), settings.fullTypes())));
      text.append(i == places[0] ? "" : ",").append(key);
      int jdbcType = CanalTypes.jdbcType(column, settings.compatible());
      CanalTypes.Widening widening = CanalTypes.widening(column.type());
      if (widening == null) {
        text.append(jdbcType);
      } else {
        String lead = text.toString();
        found.add(
            new Choice(
                i,
                widening.signedMax(),
                bytes(lead + jdbcType),
                bytes(lead + widening.jdbcType())));
        text.setLength(0);
      }
    }
    choices = found.toArray(Choice[]::new);
    rest = bytes(text.append(mysqlTypes).toString());
  }

  void append(Row row, TextBuffer out) {
    for (Choice choice : choices) {
      boolean wide =
          !row.isNull(choice.column())
              && Long.compareUnsigned(row.getLong(choice.column()), choice.signedMax()) > 0;
      out.append(wide ? choice.wide() : choice.narrow());
    }
    out.append(rest);
  }
}
