package io.tideline.formats.canal;

import io.tideline.codec.catalog.Ddl;
import io.tideline.codec.text.TextBuffer;
import io.tideline.core.rules.TableView;
import io.tideline.formats.protocol.Buffers;
import io.tideline.formats.protocol.FormatSettings;
import io.tideline.formats.protocol.Payload;
import io.tideline.formats.protocol.Protocol;
import io.tideline.formats.protocol.RowEncoder;
import io.tideline.formats.protocol.StatementTypes;
import org.jspecify.annotations.Nullable;

/** TiCDC's canal-json. */
public final class CanalJson implements Protocol {
  private final FormatSettings settings;
  private final Buffers buffers = new Buffers();

  public CanalJson(FormatSettings settings) {
    this.settings = settings;
  }

  @Override
  public RowEncoder forTable(TableView view, String topic) {
    return new RowWriter(view, settings, buffers);
  }

  @Override
  public Payload ddl(long commitTs, Ddl ddl) {
    byte[] head = Envelope.head(ddl.database(), ddl.table(), "null", true);
    return rowless(head, StatementTypes.of(ddl.type()), commitTs, ddl.sql(), "commitTs");
  }

  @Override
  public boolean broadcastsDdl() {
    return false;
  }

  @Override
  public @Nullable Payload watermark(long ts) {
    return settings.tidbExtension()
        ? rowless(Envelope.head("", "", "null", false), "TIDB_WATERMARK", ts, "", "watermarkTs")
        : null;
  }

  private Payload rowless(byte[] head, String type, long ts, String sql, String tsField) {
    TextBuffer message = buffers.message();
    message.append(head);
    message.append(Envelope.quote(type));
    Envelope.appendTimes(ts, message);
    message.append(",\"sql\":" + Envelope.quote(sql));
    message.append(",\"sqlType\":null,\"mysqlType\":null,\"data\":null,\"old\":null");
    if (settings.tidbExtension()) {
      message.append(",\"_tidb\":{\"" + tsField + "\":" + Long.toUnsignedString(ts) + "}");
    }
    message.appendByte('}');
    return new Payload(null, settings.compression().apply(message.toByteArray()));
  }
}
