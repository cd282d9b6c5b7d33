package io.tideline.source.enumerator;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.source.split.FeedSplit;
import io.tideline.source.split.TableBundle;
import io.tideline.source.split.TableSplit;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RestoredSplitsTest {
  private static final List<FeedSplit> OLD =
      List.of(TableSplit.fresh("a"), TableSplit.fresh("gone"));
  private static final List<FeedSplit> NEWER = List.of(TableSplit.fresh("a"));

  @Test
  void theReadersSplitsReplaceThoseInTransitAndOutliveACheckpointBeforeTheirStart() {
    RestoredSplits splits = new RestoredSplits(OLD);

    assertThat(register(splits, List.of())).isEqualTo(OLD);
    assertThat(register(splits, NEWER)).isEqualTo(NEWER);
    assertThat(register(splits, List.of())).isEqualTo(NEWER);
    splits.onCheckpointed();
    assertThat(splits.held()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 1023, 1024, 1025, 2500})
  void bundlesGiveBackEveryTableOnce(int count) {
    List<TableSplit> tables =
        IntStream.range(0, count).mapToObj(number -> TableSplit.fresh("t" + number)).toList();

    assertThat(register(new RestoredSplits(List.of()), List.copyOf(TableBundle.of(tables))))
        .isEqualTo(tables);
  }

  private static List<FeedSplit> register(RestoredSplits splits, List<FeedSplit> ofSecondReader) {
    splits.onRegistration(0);
    splits.onRegistration(1);
    ofSecondReader.forEach(split -> splits.onRestored(1, split));
    splits.onAllRegistered();
    return splits.held();
  }
}
