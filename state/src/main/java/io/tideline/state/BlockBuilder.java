package io.tideline.state;

import java.util.ArrayList;
import java.util.List;

/** Gathers rows from other blocks, and copies them once, into a block of the exact size. */
public final class BlockBuilder {
  private final List<RowCursor> rows = new ArrayList<>();
  private long length;

  /** The cursor must not move afterwards. */
  public void add(RowCursor row) {
    rows.add(row);
    length += row.length();
  }

  /** In bytes. */
  public long length() {
    return length;
  }

  public RowBlock build() {
    byte[] bytes = new byte[Math.toIntExact(length)];
    int at = 0;
    int lastAt = 0;
    for (RowCursor row : rows) {
      row.copyTo(bytes, at);
      lastAt = at;
      at += row.length();
    }
    return new RowBlock(bytes, rows.size(), lastAt);
  }
}
