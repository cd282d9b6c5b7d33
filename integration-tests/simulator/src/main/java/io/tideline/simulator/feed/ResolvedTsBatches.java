package io.tideline.simulator.feed;

import static java.util.stream.Collectors.groupingBy;

import io.tideline.proto.Cdcpb.ChangeDataEvent;
import io.tideline.proto.Cdcpb.Event;
import io.tideline.proto.Cdcpb.ResolvedTs;
import java.util.Comparator;
import java.util.List;

/** Sends a stream's resolved ts in the form that its version and features call for. */
final class ResolvedTsBatches {
  private ResolvedTsBatches() {}

  static void send(FeedStream stream, long now) {
    List<Subscription> ready =
        stream.subscriptions.values().stream().filter(Subscription::reportsResolvedTs).toList();
    ready.forEach(subscription -> subscription.advanceResolvedTs(now));
    if (stream.versionAtLeast(4, 0, 8)) {
      ready.stream()
          .sorted(Comparator.comparingLong(Subscription::resolvedTs))
          .collect(groupingBy(subscription -> stream.multiplexed ? subscription.id.request() : 0))
          .forEach((request, slowestFirst) -> sendGroups(stream, request, slowestFirst));
    } else if (!stream.multiplexed) {
      ready.forEach(one -> stream.send(one.id, Event.newBuilder().setResolvedTs(one.resolvedTs())));
    }
  }

  private static void sendGroups(FeedStream stream, long request, List<Subscription> slowestFirst) {
    for (int from = 0, size = 8; from < slowestFirst.size(); from += size, size *= 4) {
      ResolvedTs.Builder group =
          ResolvedTs.newBuilder().setRequestId(request).setTs(slowestFirst.get(from).resolvedTs());
      slowestFirst.stream()
          .skip(from)
          .limit(size)
          .forEach(one -> group.addRegions(one.id.region()));
      stream.outbox.send(ChangeDataEvent.newBuilder().setResolvedTs(group).build());
    }
  }
}
