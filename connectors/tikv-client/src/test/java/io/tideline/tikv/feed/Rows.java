package io.tideline.tikv.feed;

import static com.google.protobuf.ByteString.copyFromUtf8;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.proto.Cdcpb.LogType;
import io.tideline.proto.Cdcpb.Row;
import io.tideline.proto.Cdcpb.Row.OpType;

/** Feed rows, and a short text for the writes they turn into. */
final class Rows {
  static final Row INITIALIZED = Row.newBuilder().setType(LogType.INITIALIZED).build();

  private Rows() {}

  static Row prewrite(String key, long startTs, String oldValue, String value) {
    return row(LogType.PREWRITE, key, startTs)
        .setOldValue(copyFromUtf8(oldValue))
        .setValue(copyFromUtf8(value))
        .build();
  }

  static Row commit(String key, long startTs, long commitTs) {
    return row(LogType.COMMIT, key, startTs).setCommitTs(commitTs).build();
  }

  static Row committed(String key, long commitTs, String value) {
    return row(LogType.COMMITTED, key, commitTs - 1)
        .setCommitTs(commitTs)
        .setValue(copyFromUtf8(value))
        .build();
  }

  static Row rollback(String key, long startTs) {
    return row(LogType.ROLLBACK, key, startTs).clearOpType().build();
  }

  static Row deleting(Row row) {
    return row.toBuilder().setOpType(OpType.DELETE).build();
  }

  static Row generation(int generation, Row row) {
    return row.toBuilder().setGeneration(generation).build();
  }

  static String describe(CommittedWrite write) {
    return "%s@%d %s>%s"
        .formatted(
            text(write.key()), write.commitTs(), text(write.oldValue()), text(write.value()));
  }

  private static String text(byte[] bytes) {
    return bytes == null ? "none" : new String(bytes, UTF_8);
  }

  private static Row.Builder row(LogType type, String key, long startTs) {
    return Row.newBuilder()
        .setType(type)
        .setOpType(OpType.PUT)
        .setKey(copyFromUtf8(key))
        .setStartTs(startTs);
  }
}
