package io.tideline.formats.open;

import static io.tideline.formats.protocol.Json.bytes;

import io.tideline.codec.key.RecordKeys;
import io.tideline.codec.row.Row;
import io.tideline.codec.text.TextBuffer;
import io.tideline.core.rules.TableView;
import io.tideline.formats.protocol.Buffers;
import io.tideline.formats.protocol.FormatSettings;
import io.tideline.formats.protocol.Json;
import io.tideline.formats.protocol.Payload;
import io.tideline.formats.protocol.RowEncoder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Writes the row events of one schema version. */
final class OpenRows implements RowEncoder.Abridging {
  private static final byte[] TS = bytes("{\"ts\":");
  private static final byte[] PARTITION = bytes(",\"ptn\":");
  private static final byte[] NEW = bytes("{\"u\":");
  private static final byte[] OLD = bytes(",\"p\":");
  private static final byte[] DELETED = bytes("{\"d\":");
  private static final byte[] NOTHING = {};

  private final FormatSettings settings;
  private final Buffers buffers;
  private final boolean partitioned;
  private final byte[] names;
  private final OpenColumn[] whole;
  private final OpenColumn[] key;
  private final OpenColumn[] deleted;

  OpenRows(TableView view, FormatSettings settings, Buffers buffers) {
    this.settings = settings;
    this.buffers = buffers;
    partitioned = view.table().partitioned();
    names = bytes(OpenProtocol.names(view.database(), view.table().name()) + ",\"t\":1");
    whole = columns(view, view.shown(), settings);
    key = columns(view, view.key(), settings);
    deleted = settings.deleteOnlyKey() && key.length > 0 ? key : whole;
  }

  @Override
  public Payload encode(long commitTs, @Nullable Row before, @Nullable Row after) {
    return write(commitTs, before, after, after == null ? deleted : whole, NOTHING);
  }

  @Override
  public Payload encodeKey(
      long commitTs, @Nullable Row before, @Nullable Row after, @Nullable String location) {
    return write(
        commitTs,
        before,
        after,
        key,
        bytes(location == null ? ",\"ohk\":true" : ",\"ccl\":" + Json.quote(location)));
  }

  private Payload write(
      long commitTs, @Nullable Row before, @Nullable Row after, OpenColumn[] columns, byte[] mark) {
    Row row = RowEncoder.latest(before, after);
    TextBuffer out = buffers.message();
    out.append(TS);
    out.appendUnsigned(commitTs);
    out.append(names);
    out.append(mark);
    if (partitioned) {
      out.append(PARTITION);
      out.appendSigned(RecordKeys.physicalId(row.key()));
    }
    out.appendByte('}');
    byte[] eventKey = out.toByteArray();

    out.clear();
    out.append(after == null ? DELETED : NEW);
    appendRow(row, columns, null, out);
    if (before != null && after != null && settings.oldValue()) {
      out.append(OLD);
      appendRow(before, columns, settings.onlyUpdatedColumns() ? after : null, out);
    }
    out.appendByte('}');
    return OpenProtocol.framed(eventKey, settings.compression().apply(out.toByteArray()));
  }

  private void appendRow(
      Row row, OpenColumn[] columns, @Nullable Row unlessSameIn, TextBuffer out) {
    out.appendByte('{');
    int start = out.length();
    for (OpenColumn column : columns) {
      if (unlessSameIn == null || !row.hasSame(column.place, unlessSameIn)) {
        if (out.length() > start) {
          out.appendByte(',');
        }
        column.append(row, buffers, out);
      }
    }
    out.appendByte('}');
  }

  private static OpenColumn[] columns(TableView view, int[] places, FormatSettings settings) {
    return Arrays.stream(places)
        .mapToObj(place -> new OpenColumn(view, place, settings.compatible()))
        .toArray(OpenColumn[]::new);
  }
}
