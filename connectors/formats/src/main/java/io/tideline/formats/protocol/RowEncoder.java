package io.tideline.formats.protocol;

import io.tideline.codec.row.Row;
import org.jspecify.annotations.Nullable;

/**
 * Encodes the rows of one version of one table. An insert has no {@code before}, and a delete no
 * {@code after}.
 */
public interface RowEncoder {
  Payload encode(long commitTs, @Nullable Row before, @Nullable Row after);

  /** An encoder that can stand a row's key in for a row that is too large. */
  interface Abridging extends RowEncoder {
    /**
     * @param location where the whole message was put, if anywhere
     */
    Payload encodeKey(
        long commitTs, @Nullable Row before, @Nullable Row after, @Nullable String location);
  }

  /** The new row, or the old one of a delete. */
  static Row latest(@Nullable Row before, @Nullable Row after) {
    Row row = after != null ? after : before;
    if (row == null) {
      throw new IllegalArgumentException("a change needs a row before it or after it");
    }
    return row;
  }
}
