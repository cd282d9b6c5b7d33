package io.tideline.formats.simple;

import io.tideline.codec.key.RecordKeys;
import io.tideline.codec.row.Row;
import io.tideline.formats.protocol.RowEncoder;
import org.jspecify.annotations.Nullable;

/**
 * What one row message says.
 *
 * @param keyOnly whether the rows show only the handle key
 * @param location where the whole message was put, if anywhere
 */
record Change(
    long commitTs,
    @Nullable Row before,
    @Nullable Row after,
    boolean keyOnly,
    @Nullable String location,
    @Nullable Checksum checksum) {
  enum Type {
    INSERT,
    UPDATE,
    DELETE
  }

  /** {@code current} and {@code previous} are zero for a row that a consumer cannot verify. */
  record Checksum(int version, boolean corrupted, long current, long previous) {}

  Type type() {
    return before == null ? Type.INSERT : after == null ? Type.DELETE : Type.UPDATE;
  }

  /** That of the partition, in a partitioned table. */
  long tableId() {
    return RecordKeys.physicalId(RowEncoder.latest(before, after).key());
  }
}
