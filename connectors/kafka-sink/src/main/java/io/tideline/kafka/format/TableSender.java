package io.tideline.kafka.format;

import io.tideline.codec.format.RefusedRowException;
import io.tideline.codec.format.TableEncoder;
import io.tideline.codec.row.Row;
import io.tideline.codec.row.RowChecksums;
import io.tideline.codec.schema.Names;
import io.tideline.formats.protocol.Buffers;
import io.tideline.formats.protocol.FormatSettings.Integrity;
import io.tideline.formats.protocol.Payload;
import io.tideline.formats.protocol.ProtocolName;
import io.tideline.formats.protocol.RowEncoder;
import io.tideline.kafka.config.LargeMessages;
import io.tideline.kafka.config.SinkSettings;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The way of each row of one version of a table. */
final class TableSender implements TableEncoder<KafkaMessage> {
  private static final Logger LOG = LoggerFactory.getLogger(TableSender.class);

  private final TablePlan plan;
  private final Topic topic;
  private final RowEncoder encoder;
  private final Buffers buffers;
  private final boolean existing;
  private final SizeLimit limit;
  private final LargeMessages large;
  private final Integrity integrity;
  private final @Nullable RowChecksums checksums;

  /** An Avro tombstone is only a key, so without one it would delete every row of the table. */
  private final boolean canNameOldRow;

  private long lastCorruptTs;

  TableSender(
      SinkSettings settings,
      TablePlan plan,
      Topic topic,
      RowEncoder encoder,
      Buffers buffers,
      boolean existing) {
    this.existing = existing;
    this.plan = plan;
    this.topic = topic;
    this.encoder = encoder;
    this.buffers = buffers;
    limit = new SizeLimit(settings.client(), topic);
    large = settings.large();
    canNameOldRow =
        plan.view().key().length > 0 || settings.format().protocol() != ProtocolName.AVRO;
    integrity = settings.format().integrity();
    checksums = integrity == Integrity.UNCHECKED ? null : new RowChecksums(plan.view().table());
  }

  @Override
  public void row(
      long commitTs, @Nullable Row before, @Nullable Row after, Consumer<KafkaMessage> out) {
    send(commitTs, before, after, out);
  }

  @Override
  public void halfOfUpdate(
      long commitTs, @Nullable Row before, @Nullable Row after, Consumer<KafkaMessage> out) {
    if (after != null || canNameOldRow) {
      send(commitTs, before, after, out);
    }
  }

  private void send(
      long commitTs, @Nullable Row before, @Nullable Row after, Consumer<KafkaMessage> out) {
    if (checksums != null
        && ((before != null && !checksums.isIntact(before))
            || (after != null && !checksums.isIntact(after)))) {
      onCorrupt(commitTs);
    }
    Payload payload = encoder.encode(commitTs, before, after);
    if (!limit.surelyAdmits(payload)) {
      payload = fitted(payload, commitTs, before, after);
    }
    int partition =
        plan.partitioner()
            .partition(
                commitTs, RowEncoder.latest(before, after), topic.partitions(), buffers.value());
    out.accept(new KafkaMessage(topic.name(), partition, payload.key(), payload.value(), existing));
  }

  private Payload fitted(Payload whole, long commitTs, @Nullable Row before, @Nullable Row after) {
    Payload payload = whole;
    // Without a key, only a stored message could tell which row is meant.
    if (large.sendKey()
        && (large.storage() != null || plan.view().key().length > 0)
        && encoder instanceof RowEncoder.Abridging abridging) {
      String storage = large.storage();
      payload =
          abridging.encodeKey(
              commitTs,
              before,
              after,
              storage == null ? null : ClaimCheck.store(whole, storage, large.rawValue()));
    }
    if (!limit.admits(payload, existing)) {
      throw new RefusedRowException(
          limit.complaint(payload)
              + (large.sendKey() ? "" : ", or set large-message-handle-option"));
    }
    return payload;
  }

  private void onCorrupt(long commitTs) {
    if (integrity == Integrity.FAIL) {
      throw new RefusedRowException(
          "does not match its checksum. Check the table; to send the row as it is, set corruption-handle-level to warn");
    }
    if (commitTs != lastCorruptTs) {
      lastCorruptTs = commitTs;
      LOG.warn(
          "A row of {} at commit ts {} does not match its checksum, and is sent as it is.",
          Names.quoted(plan.view().database(), plan.view().table().name()),
          commitTs);
    }
  }
}
