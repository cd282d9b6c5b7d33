package io.tideline.iceberg.publish;

import io.tideline.codec.CodecException;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.format.RefusedRowException;
import io.tideline.codec.row.Row;
import io.tideline.codec.row.RowDecoder;
import io.tideline.codec.schema.Names;
import io.tideline.codec.schema.TableInfo;
import io.tideline.core.Decoding;
import io.tideline.core.Failures;
import io.tideline.core.rules.TableView;
import io.tideline.core.rules.UnfitTableException;
import io.tideline.iceberg.config.Lake;
import io.tideline.iceberg.types.TableMapping;
import io.tideline.state.RawRow;
import io.tideline.tikv.Tso;
import java.util.function.Function;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.Record;

/** One version of a TiDB table, with what turns its raw rows into records. */
final class TableVersion {
  final TableDefinition definition;
  final TableInfo info;
  final TableIdentifier id;
  final TableView view;
  final TableMapping mapping;

  private final Decoding decoding;
  private final RowDecoder decoder;

  TableVersion(Context context, TableDefinition definition) {
    this.definition = definition;
    decoding = context.feed().decoding();
    info = TableInfo.parse(definition.json());
    id = Lake.identifier(definition.database(), info.name());
    try {
      view = context.settings().rules().viewOf(definition.database(), info);
      mapping = TableMapping.of(view);
      decoder = view.decoder(decoding.zone());
    } catch (UnfitTableException e) {
      throw Failures.permanent(e.getMessage() + " " + decoding.remedies().leaveTableOut());
    } catch (CodecException e) {
      throw decoding.badTable(name(), e);
    }
  }

  /** Converts the old or the new value of a row. A failure ends the feed, and names the row. */
  Record convert(RawRow row, byte[] value, Function<Row, Record> conversion) {
    try {
      return conversion.apply(
          decoder.decode(row.key(), value, Tso.millis(row.position().commitTs())));
    } catch (CodecException e) {
      throw decoding.badRow(
          name(),
          row.position(),
          "cannot be decoded: " + e.getMessage() + ". Report this with the TiDB version");
    } catch (RefusedRowException e) {
      throw decoding.badRow(name(), row.position(), String.valueOf(e.getMessage()));
    }
  }

  private String name() {
    return Names.key(definition.database(), info.name());
  }
}
