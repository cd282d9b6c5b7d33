package io.tideline.harness.validate;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One canal-json message, written with the TiDB extension.
 *
 * @param type canal's word, such as {@code INSERT} or {@code ALTER}
 * @param commitTs for a watermark, its watermark ts
 * @param before the columns in message order; null unless this is an update or a delete
 * @param after the columns in message order; null unless this is an insert or an update
 */
public record Message(
    int partition,
    long offset,
    Kind kind,
    String database,
    String table,
    String type,
    long commitTs,
    @Nullable Map<String, @Nullable String> before,
    @Nullable Map<String, @Nullable String> after,
    String sql,
    String raw) {

  public enum Kind {
    ROW,
    DDL,
    WATERMARK
  }

  String describe() {
    String what = kind == Kind.WATERMARK ? "watermark" : type + " of " + database + "." + table;
    return "%s at ts %d (partition %d, offset %d)".formatted(what, commitTs, partition, offset);
  }
}
