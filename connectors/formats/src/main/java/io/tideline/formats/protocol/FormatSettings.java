package io.tideline.formats.protocol;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * What messages look like.
 *
 * @param compatible whether to give TiCDC's values where they are wrong or lossy
 * @param fullTypes whether canal-json's {@code mysqlType} has lengths
 * @param oldValue whether an update has its old row
 * @param schemas whether debezium messages carry theirs
 * @param simpleInAvro whether the simple protocol is encoded in Avro, and not in JSON
 */
public record FormatSettings(
    ProtocolName protocol,
    boolean compatible,
    boolean tidbExtension,
    boolean fullTypes,
    boolean onlyUpdatedColumns,
    boolean deleteOnlyKey,
    boolean oldValue,
    boolean rowKey,
    boolean schemas,
    ValueCompression compression,
    Integrity integrity,
    @Nullable Avro avro,
    boolean simpleInAvro)
    implements Serializable {
  /** For any protocol but simple in Avro. */
  public FormatSettings(
      ProtocolName protocol,
      boolean compatible,
      boolean tidbExtension,
      boolean fullTypes,
      boolean onlyUpdatedColumns,
      boolean deleteOnlyKey,
      boolean oldValue,
      boolean rowKey,
      boolean schemas,
      ValueCompression compression,
      Integrity integrity,
      @Nullable Avro avro) {
    this(
        protocol,
        compatible,
        tidbExtension,
        fullTypes,
        onlyUpdatedColumns,
        deleteOnlyKey,
        oldValue,
        rowKey,
        schemas,
        compression,
        integrity,
        avro,
        false);
  }

  /** What a row that fails its checksum leads to. */
  public enum Integrity {
    UNCHECKED,
    WARN,
    FAIL
  }

  public record Avro(RegistryAddress registry, boolean decimalAsText, boolean unsignedBigintAsText)
      implements Serializable {}
}
