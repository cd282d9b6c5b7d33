package io.tideline.source.table;

import io.tideline.codec.CodecException;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.format.ChangeFormat;
import io.tideline.codec.format.TableEncoder;
import io.tideline.codec.row.RowDecoder;
import io.tideline.codec.schema.TableInfo;
import io.tideline.source.Failures;
import io.tideline.state.RawRow;
import io.tideline.tikv.Tso;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.function.Consumer;

/** Turns raw rows into output under one schema snapshot, prepared once. */
final class TableCodec<T> {
  private final String name;
  private final boolean redact;
  private final RowDecoder decoder;
  private final TableEncoder<T> encoder;

  TableCodec(String name, TableDefinition definition, ChangeFormat<T> format, Decoding decoding) {
    this.name = name;
    redact = decoding.redact();
    try {
      TableInfo table = TableInfo.parse(definition.json());
      decoder = new RowDecoder(table, decoding.zone());
      encoder = format.forTable(definition.database(), table);
    } catch (CodecException e) {
      throw unreadable("The definition", e);
    }
  }

  void convert(RawRow row, Consumer<T> out) {
    long commitTs = row.position().commitTs();
    byte[] key = row.key();
    byte[] before = row.oldValue();
    byte[] after = row.value();
    try {
      encoder.row(
          commitTs,
          before == null ? null : decoder.decode(key, before, Tso.millis(commitTs)),
          after == null ? null : decoder.decode(key, after, Tso.millis(commitTs)),
          out);
    } catch (CodecException e) {
      throw unreadable(
          "The row with %s, committed at %s,".formatted(describe(key), Tso.describe(commitTs)), e);
    }
  }

  /** A key holds the values of a clustered primary key. */
  private String describe(byte[] key) {
    if (!redact) {
      return "key " + HexFormat.of().formatHex(key);
    }
    try {
      return "key hash "
          + HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(key), 0, 8)
          + " (redact = false shows the key)";
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JVM has SHA-256.", e);
    }
  }

  private RuntimeException unreadable(String what, CodecException cause) {
    return Failures.permanent(
        "%s of table %s cannot be decoded: %s. Leave the table out of the filter rules and restore, and report this with the TiDB version."
            .formatted(what, name, cause.getMessage()));
  }
}
