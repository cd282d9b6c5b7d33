package io.tideline.formats.avro;

import io.tideline.codec.row.Row;
import io.tideline.codec.row.RowDecoder;
import io.tideline.codec.schema.TableInfo;
import java.time.ZoneId;

/**
 * The two rows that a field's default can come from.
 *
 * @param origin what added columns hold in older rows, which is what an Avro default is read for
 * @param declared what an insert gets today
 */
record Defaults(Row origin, Row declared) {
  static Defaults of(TableInfo table, ZoneId zone) {
    return new Defaults(
        RowDecoder.originDefaults(table, zone), RowDecoder.declaredDefaults(table, zone));
  }
}
