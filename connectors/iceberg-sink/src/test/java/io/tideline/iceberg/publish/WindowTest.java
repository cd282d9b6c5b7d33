package io.tideline.iceberg.publish;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.iceberg.backlog.Cursor;
import io.tideline.iceberg.backlog.Entry;
import io.tideline.state.RawRow;
import io.tideline.state.RowBlock;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class WindowTest {
  private static final long PLENTY = 1 << 20;

  /** Applies each window as Iceberg does: its deletes reach only the rows of earlier ones. */
  @Test
  void eachWindowLeavesTheTableAsItWasAtItsTimestamp() throws Exception {
    for (int seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      NavigableMap<Long, Set<String>> states = new TreeMap<>();
      List<Entry> entries = inBatches(history(random, states), random);
      long memory = random.nextInt(2000);
      List<String> table = new ArrayList<>();
      Cursor cursor = cursorOver(entries);
      for (long at = 0; at < states.lastKey(); ) {
        long upTo = at + 1 + random.nextInt(20);
        Window window = Window.plan(cursor.fork(), at, upTo, Long.MAX_VALUE, memory);
        List<String> added = new ArrayList<>();
        window.replay(
            cursor,
            new Window.Effects() {
              @Override
              public void delete(RawRow row) {
                assertThat(table.remove(text(row.oldValue()))).isTrue();
              }

              @Override
              public void add(RawRow row) {
                added.add(text(row.value()));
              }
            });
        table.addAll(added);
        assertThat(window.ts()).as("seed %d", seed).isGreaterThan(at).isLessThanOrEqualTo(upTo);
        at = window.ts();
        assertThat(table)
            .as("seed %d at %d", seed, at)
            .containsExactlyInAnyOrderElementsOf(states.get(at));
      }
      assertThat(cursor.entry()).isNull();
    }
  }

  @Test
  void theLastTransactionIsTakenOnlyIfItIsWhole() throws Exception {
    Entry rows = new Entry.Rows(RowBlock.of(List.of(row(1, 0, "a", null), row(2, 0, "b", "a"))));
    assertThat(Window.plan(cursorOver(List.of(rows)), 0, 9, 1, PLENTY).ts()).isEqualTo(1);
    assertThat(Window.plan(cursorOver(List.of(rows)), 0, 9, 2, PLENTY).ts()).isEqualTo(2);
    assertThat(
            Window.plan(cursorOver(List.of(rows, new Entry.Removal(3, null))), 0, 9, 1, PLENTY)
                .ts())
        .isEqualTo(2);
    // The name has left the feed inside the transaction, and has come back later.
    assertThat(Window.plan(cursorOver(List.of(rows, new Entry.End(1))), 0, 9, 8, PLENTY).ts())
        .isEqualTo(1);
  }

  private static List<RawRow> history(Random random, Map<Long, Set<String>> states) {
    Map<Integer, String> table = new HashMap<>();
    List<RawRow> rows = new ArrayList<>();
    for (long ts = 1; ts <= 40; ts++) {
      List<RawRow> transaction = new ArrayList<>();
      for (int key : random.ints(1 + random.nextInt(12), 0, 20).distinct().toArray()) {
        String old = table.remove(key);
        String value = old != null && random.nextInt(4) == 0 ? null : key + "@" + ts;
        if (value != null) {
          table.put(key, value);
        }
        if (old != null && value != null && random.nextInt(4) == 0) {
          transaction.addAll(
              RawRow.split(
                  ts, 0, new byte[] {(byte) key}, value.getBytes(UTF_8), old.getBytes(UTF_8)));
        } else {
          transaction.add(row(ts, key, value, old));
        }
      }
      transaction.sort(Comparator.comparing(RawRow::position));
      rows.addAll(transaction);
      states.put(ts, Set.copyOf(table.values()));
    }
    return rows;
  }

  private static List<Entry> inBatches(List<RawRow> rows, Random random) {
    List<Entry> entries = new ArrayList<>();
    for (int from = 0; from < rows.size(); ) {
      int to = Math.min(rows.size(), from + 1 + random.nextInt(15));
      entries.add(new Entry.Rows(RowBlock.of(rows.subList(from, to))));
      from = to;
    }
    return entries;
  }

  private static RawRow row(long ts, int key, @Nullable String value, @Nullable String old) {
    return RawRow.of(
        ts,
        0,
        new byte[] {(byte) key},
        value == null ? null : value.getBytes(UTF_8),
        old == null ? null : old.getBytes(UTF_8));
  }

  private static String text(byte @Nullable [] value) {
    return new String(Objects.requireNonNull(value), UTF_8);
  }

  private static Cursor cursorOver(List<Entry> entries) {
    return new Cursor(
        (from, to) -> List.of(Entry.FORMAT.pack(entries.get((int) from))), 0, entries.size());
  }
}
