package io.tideline.source.decoded;

import io.tideline.codec.CodecException;
import io.tideline.codec.catalog.SchemaChange;
import io.tideline.codec.catalog.TableDefinition;
import io.tideline.codec.format.TableEncoder;
import io.tideline.codec.row.RowDecoder;
import io.tideline.source.Failures;
import io.tideline.source.event.SnapshotBatch;
import io.tideline.source.event.TableBatch;
import io.tideline.state.Position;
import io.tideline.state.RawRow;
import io.tideline.tikv.Tso;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.jspecify.annotations.Nullable;

/**
 * Does the table operator's work inside a reader. It needs no state: a batch is delivered in the
 * call that moves its split, so the position that it follows is exactly what a checkpoint holds.
 */
final class Delivery<T> {
  private record Codec<T>(
      TableDefinition definition, boolean existing, RowDecoder decoder, TableEncoder<T> encoder) {}

  private final TableFormat<T> format;
  private final boolean timestamps;
  private final Definitions definitions = new Definitions();
  private final Map<String, Codec<T>> codecs = new HashMap<>();
  private final Counter rowsDelivered;
  private final Counter rowsReplayed;

  Delivery(TableFormat<T> format, boolean timestamps, MetricGroup metrics) {
    this.format = format;
    this.timestamps = timestamps;
    rowsDelivered = metrics.counter("rowsDelivered");
    rowsReplayed = metrics.counter("rowsReplayed");
  }

  void expect(SchemaChange change) {
    definitions.add(change);
  }

  void deliver(SnapshotBatch batch, SourceOutput<T> out) {
    deliver(batch.name(), batch.definition(), true, batch.rows().toList(), out);
  }

  void deliver(TableBatch batch, SourceOutput<T> out) {
    String name = batch.name();
    List<RawRow> rows =
        batch.rows().toList().stream()
            .filter(row -> row.position().isAfter(batch.previous()))
            .toList();
    rowsReplayed.inc(batch.rows().size() - rows.size());
    if (!rows.isEmpty()) {
      TableDefinition definition = definitions.before(name, rows.get(0).position().commitTs());
      deliver(name, Objects.requireNonNull(definition, name), false, rows, out);
    }
    SchemaChange change = batch.change();
    if (change != null && Position.afterRowsAt(change.commitTs()).isAfter(batch.previous())) {
      long ts = change.commitTs();
      TableDefinition old =
          batch.previous().equals(Position.NONE) ? null : definitions.before(name, ts);
      format.step(new TableStep(parse(old), parse(change.definition()), change), at(ts, out));
      definitions.prune(name, ts);
      codecs.remove(name);
    }
  }

  // The same definition is the same object, and comparing its JSON would cost each batch.
  @SuppressWarnings("ReferenceEquality")
  private void deliver(
      String name,
      TableDefinition definition,
      boolean existing,
      List<RawRow> rows,
      SourceOutput<T> out) {
    long ts = rows.get(0).position().commitTs();
    try {
      Codec<T> codec = codecs.get(name);
      if (codec == null || codec.definition != definition || codec.existing != existing) {
        TableVersion table = TableVersion.of(definition);
        codec =
            new Codec<>(
                definition,
                existing,
                new RowDecoder(table.info()),
                format.forRows(table, existing, at(ts, out)));
        codecs.put(name, codec);
      }
      for (RawRow row : rows) {
        ts = row.position().commitTs();
        byte[] key = row.key();
        byte[] before = row.oldValue();
        byte[] after = row.value();
        codec.encoder.row(
            ts,
            before == null ? null : codec.decoder.decode(key, before, Tso.millis(ts)),
            after == null ? null : codec.decoder.decode(key, after, Tso.millis(ts)),
            at(ts, out));
      }
      rowsDelivered.inc(rows.size());
    } catch (CodecException e) {
      throw Failures.permanent(
          "A row of table %s, committed at %s, cannot be decoded: %s. Report this with the TiDB version."
              .formatted(name, Tso.describe(ts), e.getMessage()));
    }
  }

  private Consumer<T> at(long commitTs, SourceOutput<T> out) {
    return timestamps ? record -> out.collect(record, Tso.millis(commitTs)) : out::collect;
  }

  private static @Nullable TableVersion parse(@Nullable TableDefinition definition) {
    return definition == null ? null : TableVersion.of(definition);
  }
}
