package io.tideline.state;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;

/**
 * Rows packed in one array, which is how they wait on the heap, lie on disk and cross the network.
 * The collector sees one object, and each move is one copy. Immutable. Destinations store its
 * bytes.
 */
public final class RowBlock implements Iterable<RawRow> {
  /**
   * Judges a row by its key, which lies in {@code bytes} from {@code keyAt} up to {@code keyEnd}.
   */
  public interface KeyTest {
    boolean test(byte[] bytes, int keyAt, int keyEnd, long commitTs);
  }

  public static final RowBlock EMPTY = new RowBlock(new byte[0], 0, 0);

  private final byte[] bytes;
  private final int size;
  private final int lastAt;

  RowBlock(byte[] bytes, int size, int lastAt) {
    this.bytes = bytes;
    this.size = size;
    this.lastAt = lastAt;
  }

  public static RowBlock of(List<RawRow> rows) {
    long length = 0;
    for (RawRow row : rows) {
      length += RowCursor.HEADER_BYTES + row.bytes();
    }
    ByteBuffer packed = ByteBuffer.allocate(Math.toIntExact(length));
    int lastAt = 0;
    for (RawRow row : rows) {
      lastAt = packed.position();
      RowCursor.pack(row, packed);
    }
    return new RowBlock(packed.array(), rows.size(), lastAt);
  }

  /** Takes over what {@link #bytes} gave. */
  public static RowBlock wrap(byte[] bytes) {
    int size = 0;
    int lastAt = 0;
    for (RowCursor row = new RowCursor(bytes, 0); row.hasRow(); row.advance()) {
      size++;
      lastAt = row.offset();
    }
    return new RowBlock(bytes, size, lastAt);
  }

  /** Not a copy. */
  public byte[] bytes() {
    return bytes;
  }

  public int size() {
    return size;
  }

  public boolean isEmpty() {
    return size == 0;
  }

  /** The sum of {@link RawRow#bytes}. */
  public int rowBytes() {
    return bytes.length - size * RowCursor.HEADER_BYTES;
  }

  public Position first() {
    return cursor().position();
  }

  public Position last() {
    return new RowCursor(bytes, lastAt).position();
  }

  public RowCursor cursor() {
    return new RowCursor(bytes, 0);
  }

  /** Of a sorted block, the rows committed at or below {@code commitTs}. */
  public RowBlock upTo(long commitTs) {
    return below(Position.afterRowsAt(commitTs));
  }

  /** Of a sorted block, the rows below a position. */
  public RowBlock below(Position end) {
    if (isEmpty() || new RowCursor(bytes, lastAt).compareTo(end) < 0) {
      return this;
    }
    RowCursor row = cursor();
    while (row.compareTo(end) < 0) {
      row.advance();
    }
    return wrap(Arrays.copyOf(bytes, row.offset()));
  }

  /** The rows whose keys are wanted. */
  public RowBlock filter(KeyTest wanted) {
    RowCursor row = cursor();
    while (row.hasRow() && row.passes(wanted)) {
      row.advance();
    }
    if (!row.hasRow()) {
      return this;
    }
    BlockBuilder kept = new BlockBuilder();
    for (row = cursor(); row.hasRow(); row.advance()) {
      if (row.passes(wanted)) {
        kept.add(row.copy());
      }
    }
    return kept.build();
  }

  public List<RawRow> toList() {
    List<RawRow> rows = new ArrayList<>(size);
    forEach(rows::add);
    return rows;
  }

  /** Each row is a copy. */
  @Override
  public Iterator<RawRow> iterator() {
    RowCursor cursor = cursor();
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        return cursor.hasRow();
      }

      @Override
      public RawRow next() {
        if (!hasNext()) {
          throw new NoSuchElementException();
        }
        RawRow row = cursor.row();
        cursor.advance();
        return row;
      }
    };
  }
}
