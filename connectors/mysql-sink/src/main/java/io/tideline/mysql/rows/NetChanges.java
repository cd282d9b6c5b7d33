package io.tideline.mysql.rows;

import io.tideline.state.Position;
import io.tideline.state.RawRow;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * What a run of changes comes to, with one entry for each row. Deletes, then updates, then inserts
 * never meet a unique value that is about to be freed, since no update here changes one.
 */
public record NetChanges(List<Image> deletes, List<Image> updates, List<Image> inserts) {
  /**
   * One state of a row.
   *
   * @param position of the change that it comes from
   */
  public record Image(Position position, byte[] key, byte[] value) {
    Image(Position position, byte[] value) {
      this(position, position.rowKey(), value);
    }
  }

  /** Whether two values under one key of TiKV look the same in the target. */
  public interface Sameness {
    boolean test(byte[] key, byte[] before, byte[] after);
  }

  private static final class History {
    final RawRow first;
    RawRow last;
    boolean onlyUpdates = true;

    History(RawRow first) {
      this.first = first;
      last = first;
    }
  }

  public NetChanges() {
    this(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
  }

  /**
   * Adds the changes of one lane, in their order.
   *
   * @param overwriting whether the target may hold a row that these changes insert and delete
   */
  public void add(List<RawRow> lane, boolean overwriting, Sameness same) {
    Map<ByteBuffer, History> rows = new LinkedHashMap<>();
    for (RawRow change : lane) {
      History history =
          rows.computeIfAbsent(ByteBuffer.wrap(change.key()), key -> new History(change));
      history.last = change;
      history.onlyUpdates &= change.value() != null && change.oldValue() != null;
      if (overwriting && change.value() == null) {
        deletes.add(new Image(change.position(), Objects.requireNonNull(change.oldValue())));
      }
    }
    for (History row : rows.values()) {
      byte[] before = row.first.oldValue();
      byte[] after = row.last.value();
      if (before != null && !row.onlyUpdates && !overwriting) {
        deletes.add(new Image(row.first.position(), before));
      }
      if (after != null
          && (overwriting
              || !row.onlyUpdates
              || !same.test(row.last.key(), Objects.requireNonNull(before), after))) {
        (row.onlyUpdates ? updates : inserts).add(new Image(row.last.position(), after));
      }
    }
  }

  /**
   * Lets the target finish with one page of the table before it turns to the next. Not for rows
   * that overwrite, where the later of two with one unique value must win.
   */
  public void sortByKey() {
    Comparator<Image> byKey = Comparator.comparing(Image::key, Arrays::compareUnsigned);
    deletes.sort(byKey);
    updates.sort(byKey);
    inserts.sort(byKey);
  }

  /** Adds changes of a table without a key, where an update takes away one row and adds another. */
  public void addKeyless(List<RawRow> lane) {
    List<RawRow> halves = new ArrayList<>();
    for (RawRow change : lane) {
      if (change.oldValue() != null) {
        halves.add(new RawRow(change.position(), null, change.oldValue(), true));
      }
      if (change.value() != null) {
        halves.add(new RawRow(change.position(), change.value(), null, true));
      }
    }
    add(halves, false, (key, before, after) -> false);
  }
}
