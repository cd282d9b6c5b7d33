package io.tideline.source.enumerator;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.source.split.FeedSplit;
import io.tideline.source.split.TableSplit;
import java.util.List;
import org.junit.jupiter.api.Test;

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

  private static List<FeedSplit> register(RestoredSplits splits, List<FeedSplit> ofSecondReader) {
    splits.onRegistration(0, List.of());
    splits.onRegistration(1, ofSecondReader);
    splits.onAllRegistered();
    return splits.held();
  }
}
