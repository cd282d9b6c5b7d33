package io.tideline.core.delivery;

import io.tideline.codec.CodecException;
import io.tideline.codec.format.RefusedRowException;
import io.tideline.codec.format.TableEncoder;
import io.tideline.codec.row.Row;
import io.tideline.codec.row.RowDecoder;
import io.tideline.codec.schema.TableInfo;
import io.tideline.core.Decoding;
import io.tideline.core.rules.TableRules;
import io.tideline.state.Position;
import io.tideline.state.RawRow;
import io.tideline.tikv.Tso;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Decodes the rows of batches and hands them to encoders, which it prepares once for each version
 * of a table. A row that cannot be decoded or encoded ends the feed with an error that names it.
 * Belongs to one thread.
 */
public final class BatchDecoder<T> {
  /** Prepares all that depends only on one version of a table. */
  public interface Encoders<T> {
    /**
     * @param existing whether the rows are a snapshot's
     * @param out takes what must precede the rows
     */
    TableEncoder<T> forRows(String database, TableInfo table, boolean existing, Consumer<T> out);
  }

  private record Codec<T>(
      long schemaTs, boolean existing, RowDecoder decoder, TableEncoder<T> encoder) {}

  private final Encoders<T> encoders;
  private final TableRules rules;
  private final Decoding decoding;
  private final Map<String, Codec<T>> codecs;

  /**
   * @param tablesKept beyond so many, the table that was used longest ago is prepared again
   */
  public BatchDecoder(Encoders<T> encoders, TableRules rules, Decoding decoding, int tablesKept) {
    this.rules = rules;
    this.encoders = encoders;
    this.decoding = decoding;
    codecs = new Recent<>(tablesKept);
  }

  /**
   * Leaves the batch's schema change to the caller.
   *
   * @param out gives the output for a row's position
   */
  public void decode(ChangeBatch batch, Function<Position, Consumer<T>> out) {
    if (!batch.rows().isEmpty()) {
      Codec<T> codec = codecOf(batch, out);
      for (RawRow row : batch.rows()) {
        convert(batch.name(), codec, row, out.apply(row.position()));
      }
    }
    if (batch.change() != null) {
      codecs.remove(batch.name());
    }
  }

  private Codec<T> codecOf(ChangeBatch batch, Function<Position, Consumer<T>> out) {
    TableSchema schema = Objects.requireNonNull(batch.schema());
    Codec<T> codec = codecs.get(batch.name());
    if (codec != null && codec.schemaTs == schema.ts() && codec.existing == batch.existing()) {
      return codec;
    }
    try {
      TableInfo table = TableInfo.parse(schema.definition().json());
      String database = schema.definition().database();
      // The encoders come first, as they say how to go on from a table that is unfit.
      TableEncoder<T> encoder =
          encoders.forRows(database, table, batch.existing(), out.apply(batch.rows().first()));
      codec =
          new Codec<>(
              schema.ts(),
              batch.existing(),
              rules.viewOf(database, table).decoder(decoding.zone()),
              encoder);
    } catch (CodecException e) {
      throw decoding.badTable(batch.name(), e);
    }
    codecs.put(batch.name(), codec);
    return codec;
  }

  private void convert(String name, Codec<T> codec, RawRow row, Consumer<T> out) {
    long commitTs = row.position().commitTs();
    byte[] key = row.key();
    byte[] before = row.oldValue();
    byte[] after = row.value();
    try {
      Row old = before == null ? null : codec.decoder.decode(key, before, Tso.millis(commitTs));
      Row now = after == null ? null : codec.decoder.decode(key, after, Tso.millis(commitTs));
      if (row.halfOfUpdate()) {
        codec.encoder.halfOfUpdate(commitTs, old, now, out);
      } else {
        codec.encoder.row(commitTs, old, now, out);
      }
    } catch (CodecException e) {
      throw decoding.badRow(
          name,
          row.position(),
          "cannot be decoded: " + e.getMessage() + ". Report this with the TiDB version");
    } catch (RefusedRowException e) {
      throw decoding.badRow(name, row.position(), String.valueOf(e.getMessage()));
    }
  }
}
