package io.tideline.formats.open;

import static io.tideline.formats.protocol.Json.bytes;
import static io.tideline.formats.protocol.Json.quote;

import io.tideline.codec.catalog.Ddl;
import io.tideline.core.rules.TableView;
import io.tideline.formats.protocol.Buffers;
import io.tideline.formats.protocol.FormatSettings;
import io.tideline.formats.protocol.Payload;
import io.tideline.formats.protocol.Protocol;
import io.tideline.formats.protocol.RowEncoder;
import java.nio.ByteBuffer;

/** TiCDC's open protocol, with one event in each message. */
public final class OpenProtocol implements Protocol {
  private static final long VERSION = 1;

  private final FormatSettings settings;
  private final Buffers buffers = new Buffers();

  public OpenProtocol(FormatSettings settings) {
    this.settings = settings;
  }

  @Override
  public RowEncoder forTable(TableView view, String topic) {
    return new OpenRows(view, settings, buffers);
  }

  @Override
  public Payload ddl(long commitTs, Ddl ddl) {
    String key = "{\"ts\":" + commitTs + names(ddl.database(), ddl.table()) + ",\"t\":2}";
    String value = "{\"q\":" + quote(ddl.sql()) + ",\"t\":" + ddl.code() + "}";
    return framed(bytes(key), settings.compression().apply(bytes(value)));
  }

  @Override
  public boolean broadcastsDdl() {
    return true;
  }

  @Override
  public Payload watermark(long ts) {
    return framed(bytes("{\"ts\":" + ts + ",\"t\":3}"), new byte[0]);
  }

  static String names(String database, String table) {
    return ",\"scm\":" + quote(database) + ",\"tbl\":" + quote(table);
  }

  static Payload framed(byte[] key, byte[] value) {
    return new Payload(
        ByteBuffer.allocate(2 * Long.BYTES + key.length)
            .putLong(VERSION)
            .putLong(key.length)
            .put(key)
            .array(),
        ByteBuffer.allocate(Long.BYTES + value.length).putLong(value.length).put(value).array());
  }
}
