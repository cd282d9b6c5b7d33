package io.tideline.source.enumerator;

import io.tideline.source.split.FeedSplit;
import io.tideline.source.split.TableBundle;
import io.tideline.source.split.TableSplit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/**
 * Keeps restored splits in the enumerator's state until a checkpoint has them in the readers again.
 * A restored reader hands its splits to the enumerator and holds none until it is started, so a
 * checkpoint in between would otherwise lose them. All readers are started at once: a checkpoint
 * finds either all splits in the readers or none.
 */
final class RestoredSplits {
  private final Map<Integer, List<FeedSplit>> reported = new TreeMap<>();
  private List<FeedSplit> held;

  RestoredSplits(List<FeedSplit> inTransit) {
    held = inTransit;
  }

  void onRegistration(int subtask) {
    reported.put(subtask, new ArrayList<>());
  }

  void onRestored(int subtask, FeedSplit split) {
    TableBundle.unpack(split).forEach(Objects.requireNonNull(reported.get(subtask))::add);
  }

  /**
   * If the readers report any splits, those replace the held ones. The held ones are older, and
   * would send a finished share's rows again.
   */
  void onAllRegistered() {
    List<FeedSplit> all = reported.values().stream().flatMap(List::stream).toList();
    held = all.isEmpty() ? held : all;
    reported.clear();
  }

  void onCheckpointed() {
    held = List.of();
  }

  List<TableSplit> tables() {
    return held.stream().filter(TableSplit.class::isInstance).map(TableSplit.class::cast).toList();
  }

  List<FeedSplit> held() {
    return held;
  }
}
