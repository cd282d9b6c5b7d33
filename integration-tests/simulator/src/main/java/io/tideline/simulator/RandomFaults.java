package io.tideline.simulator;

import com.google.protobuf.ByteString;
import io.tideline.simulator.core.Hold;
import io.tideline.simulator.core.KeySet;
import io.tideline.simulator.feed.FeedError;
import io.tideline.simulator.feed.Stall;
import io.tideline.simulator.region.Region;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Picks survivable faults. Those that last end by themselves within half a second. */
final class RandomFaults {
  private static final List<FeedError> SURVIVABLE =
      List.of(
          FeedError.NOT_LEADER,
          FeedError.REGION_NOT_FOUND,
          FeedError.EPOCH_NOT_MATCH,
          FeedError.SERVER_IS_BUSY,
          FeedError.CONGESTED,
          FeedError.UNKNOWN);

  private enum Kind {
    SPLIT,
    MERGE,
    MOVE_LEADER,
    CHANGE_PEERS,
    FEED_ERROR,
    SLOW_FEED,
    BREAK_STREAMS,
    STOP_STORE,
    BUSY,
    PD_ELECTION,
    PD_HEADER_ERRORS,
    BAD_REGION_ANSWERS
  }

  final List<String> history = new ArrayList<>();

  private final Parts parts;
  private final Random random;

  RandomFaults(Parts parts, long seed) {
    this.parts = parts;
    this.random = new Random(~seed);
  }

  String inject() {
    Kind kind = pick(List.of(Kind.values()));
    Region region =
        pick(
            parts.regions.all().stream()
                .filter(one -> !parts.mvcc.keys(one.range()).isEmpty())
                .toList());
    String description = kind + " at region " + region.id();
    history.add(description + ", ts " + parts.simulation.oracle().next());
    apply(kind, region);
    return description;
  }

  private void apply(Kind kind, Region region) {
    KeySet keys = () -> List.of(region.range());
    switch (kind) {
      case SPLIT -> split(region);
      case MERGE -> {
        if (!region.range().start().isEmpty()) {
          parts.regions.mergeWithLeft(region);
        }
      }
      case MOVE_LEADER -> parts.moveLeader(region, random.nextBoolean());
      case CHANGE_PEERS -> parts.regions.raiseConfVersion(region);
      case FEED_ERROR -> parts.hub.fail(keys, pick(SURVIVABLE));
      case SLOW_FEED -> {
        Stall point = pick(List.of(Stall.values()));
        briefly(parts.hub.stall(point, keys));
        if (point == Stall.SCAN_SLOT || point == Stall.SCAN_ROWS) {
          parts.hub.fail(keys, FeedError.CONGESTED);
        }
      }
      case BREAK_STREAMS -> parts.hub.breakStreams(store -> store == region.leader());
      case STOP_STORE -> briefly(parts.stopStore(region.leader()));
      case BUSY -> {
        parts.hub.busy.set(2);
        parts.stores.busyReads.set(2);
        parts.hub.fail(keys, FeedError.SERVER_IS_BUSY);
      }
      case PD_ELECTION -> briefly(parts.pd.holdElection());
      case PD_HEADER_ERRORS -> parts.pd.headerErrors.set(2);
      case BAD_REGION_ANSWERS -> {
        parts.pd.answers.freeze(random.nextInt(3));
        parts.pd.answers.gapped.set(random.nextInt(3));
        parts.pd.answers.leaderless.set(random.nextInt(3));
        split(region);
      }
    }
  }

  private void split(Region region) {
    List<ByteString> keys = List.copyOf(parts.mvcc.keys(region.range()));
    parts.regions.splitAndScatter(pick(keys));
  }

  private void briefly(Hold hold) {
    parts.simulation.after(Duration.ofMillis(50 + random.nextInt(450)), hold::release);
  }

  /** Draws once whatever the size, so that the kinds of fault follow from the seed alone. */
  private <T> T pick(List<T> choices) {
    return choices.get((int) (random.nextDouble() * choices.size()));
  }
}
