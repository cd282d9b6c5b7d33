package io.tideline.source.split;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.codec.key.Handles;
import io.tideline.codec.key.RecordKeys;
import io.tideline.tikv.KeyRange;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class KeySpansTest {
  private static final int KEYS = 24;

  private final Random random = new Random(17);

  @Test
  void behavesAsASetOfKeys() {
    for (int round = 0; round < 2000; round++) {
      BitSet ones = new BitSet();
      BitSet others = new BitSet();
      KeySpans one = draw(ones);
      KeySpans other = draw(others);

      assertHolds(one, ones::get);
      assertHolds(one.plus(other), key -> ones.get(key) || others.get(key));
      assertHolds(one.minus(other), key -> ones.get(key) && !others.get(key));
      assertHolds(one.within(other), key -> ones.get(key) && others.get(key));
      List<KeyRange> cuts = new ArrayList<>(other.ranges());
      Collections.shuffle(cuts, random);
      assertThat(KeySpans.of(one.cutAlong(cuts))).isEqualTo(one.within(other));
    }
  }

  @Test
  void handlesAreThoseWhoseKeysLieInARange() {
    List<Long> handles = List.of(Long.MIN_VALUE, -256L, -1L, 0L, 1L, 255L, 256L, Long.MAX_VALUE);
    List<byte[]> bounds = new ArrayList<>(List.of(RecordKeys.start(7), RecordKeys.end(7)));
    for (long handle : handles) {
      byte[] key = new Handles(handle, handle).start(7);
      // A region's bound can be a key, cut short or with a byte added.
      IntStream.of(-1, 0, 1).forEach(more -> bounds.add(Arrays.copyOf(key, key.length + more)));
    }
    for (byte[] start : bounds) {
      for (byte[] end : bounds) {
        KeySpans spans = KeySpans.of(List.of(KeyRange.of(start, end)));
        for (long handle : handles) {
          byte[] key = new Handles(handle, handle).start(7);
          assertThat(spans.handles().stream().anyMatch(range -> range.contains(handle)))
              .isEqualTo(spans.contains(key, 0, key.length));
        }
      }
    }
  }

  private KeySpans draw(BitSet keys) {
    List<KeyRange> ranges = new ArrayList<>();
    for (int left = random.nextInt(5); left > 0; left--) {
      int start = random.nextInt(KEYS);
      int end = start + random.nextInt(6);
      keys.set(start, end);
      ranges.add(KeyRange.of(new byte[] {(byte) start}, new byte[] {(byte) end}));
    }
    return KeySpans.of(ranges);
  }

  private static void assertHolds(KeySpans spans, IntPredicate wanted) {
    for (int key = 0; key < 2 * KEYS; key++) {
      assertThat(spans.contains(new byte[] {0, (byte) key, 0}, 1, 2)).isEqualTo(wanted.test(key));
    }
  }
}
