package io.tideline.formats;

import io.tideline.formats.avro.Avro;
import io.tideline.formats.avro.HttpRegistry;
import io.tideline.formats.canal.CanalJson;
import io.tideline.formats.debezium.Debezium;
import io.tideline.formats.open.OpenProtocol;
import io.tideline.formats.protocol.FormatSettings;
import io.tideline.formats.protocol.Protocol;
import io.tideline.formats.simple.Simple;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Objects;

/** Picks a feed's protocol. */
public final class Protocols {
  private Protocols() {}

  /**
   * @param zone what rows show TIMESTAMP values in
   * @param registryTimeout how long a schema registry may take to answer
   */
  public static Protocol of(FormatSettings format, ZoneId zone, Duration registryTimeout) {
    return switch (format.protocol()) {
      case CANAL_JSON -> new CanalJson(format);
      case DEBEZIUM -> new Debezium(format);
      case OPEN_PROTOCOL -> new OpenProtocol(format);
      case SIMPLE -> new Simple(format, zone);
      case AVRO ->
          new Avro(
              format,
              zone,
              new HttpRegistry(Objects.requireNonNull(format.avro()).registry(), registryTimeout));
    };
  }
}
