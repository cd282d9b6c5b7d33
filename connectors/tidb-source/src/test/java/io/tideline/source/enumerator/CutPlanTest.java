package io.tideline.source.enumerator;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.codec.schema.Names;
import io.tideline.core.destination.RangeUse;
import io.tideline.source.settings.Cutting;
import io.tideline.source.split.KeySpans;
import io.tideline.source.split.Shard;
import io.tideline.source.split.TableRange;
import io.tideline.source.split.TableSplit;
import io.tideline.tikv.KeyRange;
import java.util.Collection;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.junit.jupiter.api.Test;

class CutPlanTest {
  private static final String NAME = "`db`.`t`";

  @Test
  void rangesShareTheRegionsAndEachHasASubtaskOfItsOwn() {
    for (int readers = 2; readers <= 9; readers++) {
      List<KeyRange> regions = regions(0, 10 * readers);
      List<TableRange> ranges = plan(4, readers).of(NAME, regions, List.of(), 7);

      int count = readers;
      assertThat(keysOf(ranges))
          .hasSize(readers)
          .allMatch(keys -> keys.cutAlong(regions).size() == 10);
      assertThat(ranges.stream().map(range -> TableSplit.ownerOf(range.name(), count)))
          .doesNotHaveDuplicates();
      assertThat(
              ranges.stream()
                  .map(
                      range ->
                          KeyGroupRangeAssignment.assignKeyToParallelOperator(
                              range.name(), 128, count)))
          .doesNotHaveDuplicates();
      assertThat(ranges).allMatch(range -> Names.tableOf(range.name()).equals(NAME));
    }
  }

  @Test
  void aCutLastsUntilItIsLopsidedOrTheTableHasShrunkByHalf() {
    CutPlan plan = plan(8, 2);
    assertThat(plan.of(NAME, regions(0, 7), List.of(), 7)).isNull();
    Collection<KeySpans> cut = keysOf(plan.of(NAME, regions(0, 8), List.of(), 7));

    assertThat(plan.of(NAME, regions(2, 6), cut, 8)).isNull();
    assertThat(plan.of(NAME, regions(0, 14), cut, 8)).isNull();
    assertThat(plan.of(NAME, regions(0, 40), cut, 8)).hasSize(2);
    assertThat(plan.of(NAME, regions(2, 5), cut, 8)).isEmpty();
    assertThat(plan(8, 1).of(NAME, regions(0, 8), cut, 8)).isEmpty();
    assertThat(new CutPlan(Cutting.OFF, 2).of(NAME, regions(0, 8), cut, 8)).isEmpty();
  }

  @Test
  void theLastRangeHasAShardInEachSubtaskAndOneReader() {
    CutPlan plan = new CutPlan(new Cutting(1, null, RangeUse.APART_IN_SHARDS, -1), 3);
    List<TableRange> ranges = plan.of(NAME, regions(0, 6), List.of(), 7);

    assertThat(keysOf(ranges))
        .hasSize(5)
        .allMatch(keys -> keys.cutAlong(regions(0, 6)).size() == 2);
    List<String> shards = ranges.subList(2, 5).stream().map(TableRange::name).toList();
    assertThat(shards.stream().map(name -> Shard.of(name).index())).containsExactly(0, 1, 2);
    assertThat(shards.stream().map(name -> TableSplit.ownerOf(name, 3)).distinct()).hasSize(1);
    assertThat(
            shards.stream()
                .map(name -> KeyGroupRangeAssignment.assignKeyToParallelOperator(name, 128, 3)))
        .containsExactly(0, 1, 2);
    assertThat(plan.of(NAME, regions(0, 6), keysOf(ranges), 8)).isNull();
    assertThat(plan.of(NAME, regions(0, 1), List.of(), 7)).hasSize(3);
    assertThat(Shard.of("`db`.`a shard 1/2-0`")).isNull();
  }

  private static CutPlan plan(long leastRegions, int readers) {
    return new CutPlan(new Cutting(leastRegions, null, RangeUse.APART, -1), readers);
  }

  private static Collection<KeySpans> keysOf(List<TableRange> ranges) {
    return TableRange.keysOf(ranges).values();
  }

  private static List<KeyRange> regions(int from, int to) {
    return IntStream.range(from, to)
        .mapToObj(i -> KeyRange.of(new byte[] {'t', (byte) i}, new byte[] {'t', (byte) (i + 1)}))
        .toList();
  }
}
