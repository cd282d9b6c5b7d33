package io.tideline.e2e.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.codec.catalog.Ddl;
import io.tideline.codec.catalog.SchemaChange;
import io.tideline.core.Decoding;
import io.tideline.core.delivery.BatchDecoder;
import io.tideline.core.delivery.ChangeBatch;
import io.tideline.core.delivery.TableSchema;
import io.tideline.core.rules.TableRules;
import io.tideline.formats.protocol.FormatSettings;
import io.tideline.formats.protocol.Payload;
import io.tideline.formats.protocol.Protocol;
import io.tideline.formats.protocol.ProtocolName;
import io.tideline.formats.protocol.RowEncoder;
import io.tideline.formats.protocol.ValueCompression;
import io.tideline.harness.validate.CanalJson;
import io.tideline.harness.validate.Message;
import io.tideline.job.config.FlagRemedies;
import io.tideline.source.event.FeedEvent;
import io.tideline.source.event.Progress;
import io.tideline.source.event.SnapshotBatch;
import io.tideline.source.event.TableBatch;
import io.tideline.source.event.TableRetired;
import io.tideline.source.table.Delivery;
import io.tideline.state.Position;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;

/**
 * Stands in for all that follows the source: the real delivery rule and canal-json, written to one
 * partition that shows a record only once a completed checkpoint holds it. Since it sees no other
 * records, its state never has to go back.
 */
final class CommittedLog implements Delivery.State {
  final List<Message> messages = new ArrayList<>();

  private final Map<String, Position> delivered = new HashMap<>();
  private final Map<String, TableSchema> schemas = new HashMap<>();
  private final Delivery delivery =
      new Delivery(this, TableRules.NONE, new UnregisteredMetricsGroup());
  private final Protocol protocol =
      new io.tideline.formats.canal.CanalJson(
          new FormatSettings(
              ProtocolName.CANAL_JSON,
              /* compatible= */ false,
              /* tidbExtension= */ true,
              /* fullTypes= */ false,
              /* onlyUpdatedColumns= */ false,
              /* deleteOnlyKey= */ false,
              /* oldValue= */ true,
              /* rowKey= */ false,
              /* schemas= */ false,
              ValueCompression.NONE,
              FormatSettings.Integrity.UNCHECKED,
              null));
  private final BatchDecoder<Payload> decoder =
      new BatchDecoder<>(
          (database, table, existing, unused) -> {
            RowEncoder rows = protocol.forTable(TableRules.NONE.viewOf(database, table), "topic");
            return (ts, before, after, out) -> out.accept(rows.encode(ts, before, after));
          },
          TableRules.NONE,
          new Decoding(ZoneOffset.UTC, false, FlagRemedies.INSTANCE),
          Integer.MAX_VALUE);
  private long watermark;

  long watermark() {
    return watermark;
  }

  /**
   * Writes a watermark as soon as a reader emits the global checkpoint, which claims that completed
   * checkpoints hold everything up to it. A record that is committed later disproves that.
   */
  void onProgress(Progress progress) {
    assertThat(progress.stopReason()).isNull();
    if (progress.globalCheckpoint() > watermark) {
      watermark = progress.globalCheckpoint();
      append(protocol.watermark(watermark));
    }
  }

  /** Within one checkpoint only the records of one key keep their order, so keys are shuffled. */
  void commit(List<FeedEvent> records, Random order) throws Exception {
    Map<String, List<FeedEvent>> byKey = new TreeMap<>();
    records.forEach(event -> byKey.computeIfAbsent(event.key(), k -> new ArrayList<>()).add(event));
    List<List<FeedEvent>> lanes = new ArrayList<>(byKey.values());
    Collections.shuffle(lanes, order);
    for (FeedEvent event : lanes.stream().flatMap(List::stream).toList()) {
      if (event instanceof TableBatch batch) {
        write(delivery.deliver(batch));
      } else if (event instanceof SnapshotBatch batch) {
        write(delivery.deliver(batch));
      } else if (event instanceof TableRetired retired) {
        delivered.remove(retired.name());
        schemas.remove(retired.name());
      }
    }
  }

  @Override
  public Position delivered(TableBatch batch) {
    return delivered.getOrDefault(batch.name(), Position.NONE);
  }

  @Override
  public TableSchema schemaAt(String name, long commitTs) {
    return schemas.get(name);
  }

  @Override
  public void advance(String name, Position position, SchemaChange change) {
    delivered.put(name, position);
    if (change != null && change.definition() == null) {
      schemas.remove(name);
    } else if (change != null) {
      schemas.put(name, new TableSchema(change.commitTs(), change.definition()));
    }
  }

  private void write(ChangeBatch batch) {
    if (batch == null) {
      return;
    }
    decoder.decode(batch, row -> this::append);
    SchemaChange change = batch.change();
    if (change != null && change.ddl() != null) {
      for (Ddl statement : change.ddl().statements(ZoneOffset.UTC)) {
        append(protocol.ddl(change.commitTs(), statement));
      }
    }
  }

  private void append(Payload payload) {
    messages.add(CanalJson.parse(0, messages.size(), new String(payload.value(), UTF_8)));
  }
}
