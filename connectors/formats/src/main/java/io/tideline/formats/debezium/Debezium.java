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
import io.tideline.formats.protocol.Times;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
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
  private final TransactionBlock block = new TransactionBlock();

  private final String boundaryKeyClosing;
  private final String boundaryValueClosing;

  public Debezium(FormatSettings settings) {
    this.settings = settings;
    boundaryKeyClosing = ConnectSchemas.closing(ConnectSchemas.transactionKey(), settings);
    boundaryValueClosing = ConnectSchemas.closing(ConnectSchemas.transactionValue(), settings);
  }

  @Override
  public RowEncoder forTable(TableView view, String topic) {
    return new DebeziumRows(view, settings, buffers, block);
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

  /** What this protocol's rows take their {@code transaction} field from. */
  public TransactionBlock transactionBlock() {
    return block;
  }

  /**
   * A transaction's BEGIN and END.
   *
   * @param counts its rows, by {@link TransactionBlock#collection}
   */
  public List<Payload> boundaries(long commitTs, long startTs, Map<String, Long> counts) {
    String id = "\"id\":" + quote(TransactionBlock.id(commitTs, startTs));
    String tables =
        counts.entrySet().stream()
            .map(
                table ->
                    "{\"data_collection\":%s,\"event_count\":%s}"
                        .formatted(quote(table.getKey()), table.getValue()))
            .collect(Collectors.joining(",", "[", "]"));
    long total = counts.values().stream().mapToLong(Long::longValue).sum();
    return List.of(
        boundary("BEGIN", id, "null,\"data_collections\":null", commitTs),
        boundary("END", id, total + ",\"data_collections\":" + tables, commitTs));
  }

  private Payload boundary(String status, String id, String counts, long commitTs) {
    TextBuffer out = buffers.message();
    out.append("{\"payload\":{\"status\":\"" + status + "\"," + id + ",\"event_count\":" + counts);
    out.append(",\"ts_ms\":" + Times.epochMillis(commitTs) + boundaryValueClosing);
    return payload("{\"payload\":{" + id + boundaryKeyClosing, out);
  }

  private Payload payload(String key, TextBuffer value) {
    return new Payload(
        settings.compression().apply(bytes(key)),
        settings.compression().apply(value.toByteArray()));
  }
}
