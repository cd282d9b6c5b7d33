package io.tideline.formats.avro;

import static io.tideline.formats.protocol.AvroBinary.appendBytes;
import static io.tideline.formats.protocol.AvroBinary.appendLong;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tideline.codec.row.Row;
import io.tideline.codec.row.RowChecksums;
import io.tideline.codec.text.TextBuffer;
import io.tideline.core.rules.TableView;
import io.tideline.formats.protocol.Buffers;
import io.tideline.formats.protocol.FormatSettings;
import io.tideline.formats.protocol.Json;
import io.tideline.formats.protocol.Payload;
import io.tideline.formats.protocol.RowEncoder;
import io.tideline.formats.protocol.SchemaNames;
import io.tideline.formats.protocol.Times;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Registers the schemas of one version of a table, and writes its rows. */
final class AvroRows implements RowEncoder {
  private final boolean extension;
  private final @Nullable RowChecksums checksums;
  private final Buffers buffers;
  private final List<AvroColumn> key = new ArrayList<>();
  private final List<AvroColumn> whole = new ArrayList<>();
  private final byte[] keyHeader;
  private final byte[] valueHeader;

  AvroRows(
      TableView view,
      Defaults defaults,
      FormatSettings settings,
      Subjects subjects,
      Buffers buffers) {
    this.buffers = buffers;
    extension = settings.tidbExtension();
    boolean checked = settings.integrity() != FormatSettings.Integrity.UNCHECKED;
    checksums = checked ? new RowChecksums(view.table()) : null;
    ArrayNode added = Json.object().arrayNode();
    if (extension) {
      addExtension(added, checked);
    }
    // Consumers know the extension's fields by name, so a column with such a name gives way.
    Set<String> taken = new HashSet<>(added.findValuesAsText("name"));
    for (int place : view.shown()) {
      // Names outside ASCII all turn into underscores.
      String name = SchemaNames.of(view.column(place).name());
      while (!taken.add(name)) {
        name += "_" + view.column(place).id();
      }
      AvroColumn column =
          new AvroColumn(view.column(place), name, place, defaults, settings, buffers);
      whole.add(column);
      if (view.isKey(place)) {
        key.add(column);
      }
    }
    if (checked) {
      // The order in which a consumer computes the checksum.
      whole.sort(Comparator.comparingLong(AvroColumn::id));
    }
    ObjectNode value = record(view, whole);
    value.withArray("fields").addAll(added);
    keyHeader = header(subjects.register("-key", record(view, key).toString()));
    valueHeader = header(subjects.register("-value", value.toString()));
  }

  @Override
  public Payload encode(long commitTs, @Nullable Row before, @Nullable Row after) {
    byte[] messageKey = write(keyHeader, key, RowEncoder.latest(before, after)).toByteArray();
    if (after == null) {
      return new Payload(messageKey, null);
    }
    TextBuffer out = write(valueHeader, whole, after);
    if (extension) {
      appendLong(1, out);
      out.appendByte(before == null ? 'c' : 'u');
      appendLong(commitTs, out);
      appendLong(Times.epochMillis(commitTs), out);
      if (checksums != null) {
        appendChecksum(checksums, after, out);
      }
    }
    return new Payload(messageKey, out.toByteArray());
  }

  private TextBuffer write(byte[] header, List<AvroColumn> columns, Row row) {
    TextBuffer out = buffers.message();
    out.append(header);
    for (int i = 0; i < columns.size(); i++) {
      columns.get(i).append(row, out);
    }
    return out;
  }

  private void appendChecksum(RowChecksums sums, Row row, TextBuffer out) {
    int version = RowChecksums.version(row);
    TextBuffer digits = buffers.value();
    if (version >= 0) {
      digits.appendSigned(sums.ofColumns(row));
    }
    appendBytes(digits, out);
    out.appendByte(sums.isIntact(row) ? 0 : 1);
    appendLong(Math.max(0, version), out);
  }

  private static ObjectNode record(TableView view, List<AvroColumn> columns) {
    ObjectNode record =
        Json.object()
            .put("type", "record")
            .put("name", SchemaNames.of(view.table().name()))
            .put("namespace", "default." + SchemaNames.of(view.database()));
    record.putArray("fields").addAll(columns.stream().map(AvroColumn::field).toList());
    return record;
  }

  private static void addExtension(ArrayNode fields, boolean checked) {
    fields.addObject().put("default", "").put("name", "_tidb_op").put("type", "string");
    fields.addObject().put("default", 0).put("name", "_tidb_commit_ts").put("type", "long");
    fields
        .addObject()
        .put("default", 0)
        .put("name", "_tidb_commit_physical_time")
        .put("type", "long");
    if (checked) {
      fields
          .addObject()
          .put("default", "")
          .put("name", "_tidb_row_level_checksum")
          .put("type", "string");
      fields
          .addObject()
          .put("default", false)
          .put("name", "_tidb_corrupted")
          .put("type", "boolean");
      fields.addObject().put("default", 0).put("name", "_tidb_checksum_version").put("type", "int");
    }
  }

  private static byte[] header(int schemaId) {
    return ByteBuffer.allocate(1 + Integer.BYTES).put((byte) 0).putInt(schemaId).array();
  }
}
