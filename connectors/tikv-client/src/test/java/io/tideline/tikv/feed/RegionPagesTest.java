package io.tideline.tikv.feed;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.tideline.proto.Metapb;
import io.tideline.tikv.KeyRange;
import io.tideline.tikv.pd.Region;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RegionPagesTest {
  private static final int KEYS_PER_REGION = 10;

  private int regionCount = 1_000_000;
  private int leaderless = -1;
  private int calls;
  private int regionsRead;

  @Test
  void eachRangeGetsWhatItsOwnLookupWould() {
    Random random = new Random(8);
    for (int round = 0; round < 300; round++) {
      regionCount = 1 + random.nextInt(60);
      leaderless = random.nextInt(2 * regionCount);
      List<KeyRange> ranges =
          random
              .ints(1 + random.nextInt(30), 0, 600)
              .mapToObj(start -> range(start, start + 1 + random.nextInt(1 << random.nextInt(9))))
              .sorted(Comparator.comparing(KeyRange::start, KeyRange.ORDER))
              .toList();

      assertThat(lookUp(ranges))
          .isEqualTo(ranges.stream().map(one -> pd(one, RegionPages.MOST_REGIONS)).toList());
    }
  }

  @Test
  void neighboursShareCalls() {
    lookUp(spaced(1000, 1));

    assertThat(calls).isLessThanOrEqualTo(4);
  }

  @Test
  void rangesFarApartReadLittleInVain() {
    lookUp(spaced(100, 5000));

    assertThat(calls).isEqualTo(100);
    assertThat(regionsRead).isLessThanOrEqualTo(1600);
  }

  private List<List<Region>> lookUp(List<KeyRange> ranges) {
    RegionPages pages =
        new RegionPages(
            this::pd, ranges.stream().map(KeyRange::end).max(KeyRange.ORDER).orElseThrow());
    return ranges.stream().map(pages::covering).toList();
  }

  private List<Region> pd(KeyRange range, int limit) {
    List<Region> found = new ArrayList<>();
    for (int id = regionOf(number(range.start()));
        id <= regionOf(number(range.end()) - 1) && id != leaderless && found.size() < limit;
        id++) {
      KeyRange keys =
          new KeyRange(
              id == 0 ? ByteString.EMPTY : key(id * KEYS_PER_REGION),
              id == regionCount - 1 ? ByteString.EMPTY : key((id + 1) * KEYS_PER_REGION));
      found.add(
          new Region(
              id, Metapb.RegionEpoch.getDefaultInstance(), keys, Metapb.Peer.getDefaultInstance()));
    }
    calls++;
    regionsRead += found.size();
    return found;
  }

  private int regionOf(int key) {
    return Math.min(regionCount - 1, key / KEYS_PER_REGION);
  }

  private static List<KeyRange> spaced(int count, int regionsApart) {
    return IntStream.range(0, count)
        .map(i -> i * regionsApart * KEYS_PER_REGION)
        .mapToObj(start -> range(start + 1, start + 2))
        .toList();
  }

  private static KeyRange range(int start, int end) {
    return new KeyRange(key(start), key(end));
  }

  private static ByteString key(int number) {
    return ByteString.copyFrom(ByteBuffer.allocate(Integer.BYTES).putInt(number).array());
  }

  private static int number(ByteString key) {
    return key.asReadOnlyByteBuffer().getInt();
  }
}
