package io.tideline.formats.debezium;

import static io.tideline.formats.protocol.Json.bytes;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tideline.codec.row.Row;
import io.tideline.codec.row.RowDecoder;
import io.tideline.codec.text.TextBuffer;
import io.tideline.core.rules.TableView;
import io.tideline.formats.protocol.Buffers;
import io.tideline.formats.protocol.FormatSettings;
import io.tideline.formats.protocol.Payload;
import io.tideline.formats.protocol.RowEncoder;
import io.tideline.formats.protocol.SchemaNames;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes the row messages of one schema version, from fragments prepared once. */
final class DebeziumRows implements RowEncoder {
  private static final byte[] KEY = bytes("{\"payload\":{");
  private static final byte[] CREATE = bytes(",\"op\":\"c\",\"before\":null");
  private static final byte[] UPDATE = bytes(",\"op\":\"u\"");
  private static final byte[] DELETE = bytes(",\"op\":\"d\",\"after\":null");
  private static final byte[] BEFORE = bytes(",\"before\":{");
  private static final byte[] AFTER = bytes(",\"after\":{");

  private final FormatSettings settings;
  private final Buffers buffers;
  private final TransactionBlock transaction;
  private final String collection;
  private final Source source;
  private final DebeziumColumn[] key;
  private final DebeziumColumn[] whole;
  private final byte[] keyClosing;
  private final byte[] valueClosing;

  DebeziumRows(
      TableView view, FormatSettings settings, Buffers buffers, TransactionBlock transaction) {
    this.transaction = transaction;
    collection = view.database() + "." + view.table().name();
    this.settings = settings;
    this.buffers = buffers;
    source = new Source(view.database(), view.table().name());
    Row defaults = RowDecoder.declaredDefaults(view.table());
    key = columns(view, view.key(), defaults);
    whole = columns(view, view.shown(), defaults);
    String name =
        String.join(
            ".",
            ConnectSchemas.CLUSTER,
            SchemaNames.of(view.database()),
            view.table().name().replaceAll("[^\\w.]", "_"));
    keyClosing = bytes(ConnectSchemas.closing(ConnectSchemas.key(name, schemas(key)), settings));
    valueClosing =
        bytes(ConnectSchemas.closing(ConnectSchemas.envelope(name, schemas(whole)), settings));
  }

  @Override
  public Payload encode(long commitTs, @Nullable Row before, @Nullable Row after) {
    TextBuffer out = buffers.message();
    out.append(KEY);
    appendFields(RowEncoder.latest(before, after), key, out);
    out.append(keyClosing);
    byte[] messageKey = settings.compression().apply(out.toByteArray());

    out.clear();
    source.appendOpening(commitTs, out);
    transaction.append(collection, out);
    out.append(before == null ? CREATE : after == null ? DELETE : UPDATE);
    if (before != null && (after == null || settings.oldValue())) {
      out.append(BEFORE);
      appendFields(before, whole, out);
      out.appendByte('}');
    }
    if (after != null) {
      out.append(AFTER);
      appendFields(after, whole, out);
      out.appendByte('}');
    }
    out.append(valueClosing);
    return new Payload(messageKey, settings.compression().apply(out.toByteArray()));
  }

  private static void appendFields(Row row, DebeziumColumn[] columns, TextBuffer out) {
    for (int i = 0; i < columns.length; i++) {
      if (i > 0) {
        out.appendByte(',');
      }
      columns[i].append(row, out);
    }
  }

  private DebeziumColumn[] columns(TableView view, int[] places, Row defaults) {
    return Arrays.stream(places)
        .mapToObj(i -> new DebeziumColumn(view.column(i), i, defaults, settings, buffers))
        .toArray(DebeziumColumn[]::new);
  }

  private static List<ObjectNode> schemas(DebeziumColumn[] columns) {
    return Arrays.stream(columns).map(DebeziumColumn::schema).toList();
  }
}
