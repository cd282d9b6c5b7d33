package io.tideline.iceberg.types;

import io.tideline.codec.key.RecordKeys;
import io.tideline.codec.row.Row;
import io.tideline.codec.schema.Names;
import io.tideline.codec.text.TextBuffer;
import io.tideline.core.rules.TableView;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;

/**
 * Turns the rows of one version of a table into Iceberg's generic records. Belongs to one thread.
 */
public final class RowRecords {
  private static final int IN_ROW_KEY = -1;

  private final TextBuffer scratch = new TextBuffer();
  private final Schema keySchema;
  private final Projection whole;
  private final Projection key;

  RowRecords(TableView view, Schema schema, List<String> keyNames) {
    keySchema =
        new Schema(
            schema.columns().stream().filter(field -> keyNames.contains(field.name())).toList());
    whole = new Projection(view, schema);
    key = new Projection(view, keySchema);
  }

  /** A new record, which shares nothing that changes with the row. */
  public Record record(Row row) {
    return whole.of(row);
  }

  /** A new record of {@link #keySchema}. */
  public Record key(Row row) {
    return key.of(row);
  }

  /** The key's columns, in the table's order and with its field ids. */
  public Schema keySchema() {
    return keySchema;
  }

  private final class Projection {
    private final GenericRecord empty;
    private final int[] places;
    private final ColumnMapping.Reader[] readers;

    Projection(TableView view, Schema schema) {
      empty = GenericRecord.create(schema);
      places = schema.columns().stream().mapToInt(field -> placeOf(view, field.name())).toArray();
      readers = new ColumnMapping.Reader[places.length];
      for (int i = 0; i < places.length; i++) {
        readers[i] =
            places[i] == IN_ROW_KEY
                ? ofRowKey(schema.columns().get(i).name())
                : ColumnMapping.of(view.column(places[i]).type()).reader();
      }
    }

    Record of(Row row) {
      GenericRecord record = empty.copy();
      for (int i = 0; i < places.length; i++) {
        int place = places[i];
        if (place == IN_ROW_KEY || !row.isNull(place)) {
          record.set(i, readers[i].read(row, place, scratch));
        }
      }
      return record;
    }
  }

  private static ColumnMapping.Reader ofRowKey(String name) {
    return name.equals(TableMapping.ROW_KEY)
        ? (row, place, unused) -> ByteBuffer.wrap(row.key().clone())
        : (row, place, unused) -> RecordKeys.physicalId(row.key());
  }

  private static int placeOf(TableView view, String name) {
    for (int place : view.shown()) {
      if (view.column(place).name().equals(name)) {
        return place;
      }
    }
    if (!name.equals(TableMapping.ROW_KEY) && !name.equals(TableMapping.PARTITION_ID)) {
      throw view.unfit(
          "its Iceberg table has the column %s, which TiDB's lacks. Load it anew with --resnapshot"
              .formatted(Names.quoted(name)));
    }
    return IN_ROW_KEY;
  }
}
