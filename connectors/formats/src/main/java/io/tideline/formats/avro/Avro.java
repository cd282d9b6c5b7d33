package io.tideline.formats.avro;

import io.tideline.codec.catalog.Ddl;
import io.tideline.core.rules.TableView;
import io.tideline.formats.protocol.Buffers;
import io.tideline.formats.protocol.FormatSettings;
import io.tideline.formats.protocol.Payload;
import io.tideline.formats.protocol.Protocol;
import io.tideline.formats.protocol.RowEncoder;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/** TiCDC's Avro: each message is a key and its new row, or a tombstone. */
public final class Avro implements Protocol {
  private final FormatSettings settings;
  private final ZoneId zone;
  private final SchemaRegistry registry;
  private final Buffers buffers = new Buffers();

  public Avro(FormatSettings settings, ZoneId zone, SchemaRegistry registry) {
    this.zone = zone;
    this.settings = settings;
    this.registry = registry;
  }

  @Override
  public RowEncoder forTable(TableView view, String topic) {
    return new AvroRows(
        view,
        Defaults.of(view.table(), zone),
        settings,
        new Subjects(registry, topic, settings.compatible()),
        buffers);
  }

  @Override
  public @Nullable Payload ddl(long commitTs, Ddl ddl) {
    return null;
  }

  @Override
  public boolean broadcastsDdl() {
    return false;
  }

  @Override
  public @Nullable Payload watermark(long ts) {
    return null;
  }
}
