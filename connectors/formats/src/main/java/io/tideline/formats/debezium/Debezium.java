package io.tideline.formats.debezium;

import static io.tideline.formats.debezium.ConnectSchemas.CLUSTER;
import static io.tideline.formats.protocol.Json.bytes;
import static io.tideline.formats.protocol.Json.quote;

import io.tideline.codec.catalog.Ddl;
import io.tideline.codec.catalog.DdlType;
import io.tideline.codec.text.TextBuffer;
import io.tideline.core.rules.TableView;
import io.tideline.formats.protocol.Buffers;
import io.tideline.formats.protocol.FormatSettings;
import io.tideline.formats.protocol.Payload;
import io.tideline.formats.protocol.Protocol;
import io.tideline.formats.protocol.RowEncoder;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Debezium's JSON, as TiCDC writes it. */
public final class Debezium implements Protocol {
  private static final Set<DdlType> SKIPPED_BY_TICDC =
      EnumSet.of(
          DdlType.ADD_FOREIGN_KEY,
          DdlType.DROP_FOREIGN_KEY,
          DdlType.RECOVER_TABLE,
          DdlType.ALTER_TTL,
          DdlType.REMOVE_TTL);

  private final FormatSettings settings;
  private final Buffers buffers = new Buffers();

  public Debezium(FormatSettings settings) {
    this.settings = settings;
  }

  @Override
  public RowEncoder forTable(TableView view, String topic) {
    return new DebeziumRows(view, settings, buffers);
  }

  @Override
  public @Nullable Payload ddl(long commitTs, Ddl ddl) {
    if (settings.compatible() && SKIPPED_BY_TICDC.contains(ddl.type())) {
      return null;
    }
    String database = "\"databaseName\":" + quote(ddl.database());
    TextBuffer out = buffers.message();
    new Source(ddl.database(), ddl.table()).appendOpening(commitTs, out);
    out.append("," + database + ",\"schemaName\":null,\"ddl\":" + quote(ddl.sql()));
    out.append(",\"tableChanges\":" + TableChanges.of(ddl, settings.compatible()));
    out.append(ConnectSchemas.closing(ConnectSchemas.ddlValue(), settings));
    return payload(
        "{\"payload\":{" + database + ConnectSchemas.closing(ConnectSchemas.ddlKey(), settings),
        out);
  }

  @Override
  public boolean broadcastsDdl() {
    return true;
  }

  @Override
  public @Nullable Payload watermark(long ts) {
    if (!settings.tidbExtension()) {
      return null;
    }
    String name = CLUSTER + ".watermark";
    TextBuffer out = buffers.message();
    new Source("", "").appendOpening(ts, out);
    out.append(",\"transaction\":null,\"op\":\"m\"");
    out.append(ConnectSchemas.closing(ConnectSchemas.envelope(name, List.of()), settings));
    return payload(
        "{\"payload\":{" + ConnectSchemas.closing(ConnectSchemas.key(name, List.of()), settings),
        out);
  }

  private Payload payload(String key, TextBuffer value) {
    return new Payload(
        settings.compression().apply(bytes(key)),
        settings.compression().apply(value.toByteArray()));
  }
}
