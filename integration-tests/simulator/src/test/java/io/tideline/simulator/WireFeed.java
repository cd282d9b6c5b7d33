package io.tideline.simulator;

import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.Status;
import io.tideline.proto.Cdcpb;
import io.tideline.proto.Cdcpb.ChangeDataEvent;
import io.tideline.proto.Cdcpb.ChangeDataRequest;
import io.tideline.proto.Cdcpb.LogType;
import io.tideline.proto.ChangeDataGrpc;
import io.tideline.proto.Metapb;
import io.tideline.simulator.core.KeyRange;
import io.tideline.simulator.core.Simulation;
import io.tideline.simulator.encoding.Memcomparable;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Predicate;

/** One raw feed stream about one region. */
final class WireFeed {
  static final String MULTIPLEXING = "stream-multiplexing";
  static final long REQUEST_ID = 5;

  final CompletableFuture<Status> ended = new CompletableFuture<>();

  private final BlockingQueue<ChangeDataEvent> messages = new LinkedBlockingQueue<>();
  private final ClientCall<ChangeDataRequest, ChangeDataEvent> call;
  private final Metapb.Region region;
  private final KeyRange range;

  WireFeed(ManagedChannel channel, Metapb.Region region, KeyRange range, String features) {
    this.region = region;
    this.range = range;
    Metadata headers = new Metadata();
    if (features != null) {
      headers.put(Metadata.Key.of("features", Metadata.ASCII_STRING_MARSHALLER), features);
    }
    call = channel.newCall(ChangeDataGrpc.getEventFeedV2Method(), CallOptions.DEFAULT);
    call.start(
        new ClientCall.Listener<>() {
          @Override
          public void onMessage(ChangeDataEvent message) {
            messages.add(message);
          }

          @Override
          public void onClose(Status status, Metadata trailers) {
            ended.complete(status);
          }
        },
        headers);
    call.request(Integer.MAX_VALUE);
  }

  /** A correct registration, for a test to spoil. */
  ChangeDataRequest.Builder request(long checkpointTs) {
    return ChangeDataRequest.newBuilder()
        .setHeader(
            Cdcpb.Header.newBuilder().setClusterId(Simulation.CLUSTER_ID).setTicdcVersion("8.5.0"))
        .setRequestId(REQUEST_ID)
        .setRegionId(region.getId())
        .setRegionEpoch(region.getRegionEpoch())
        .setCheckpointTs(checkpointTs)
        .setStartKey(Memcomparable.encode(range.start()))
        .setEndKey(Memcomparable.encode(range.end()));
  }

  void send(ChangeDataRequest.Builder request) {
    call.sendMessage(request.build());
  }

  void halfClose() {
    call.halfClose();
  }

  /** The rows before INITIALIZED. */
  List<Cdcpb.Row> scanRows() {
    List<Cdcpb.Row> rows = new ArrayList<>();
    while (rows.isEmpty() || rows.get(rows.size() - 1).getType() != LogType.INITIALIZED) {
      rows.addAll(nextRows());
    }
    return rows.subList(0, rows.size() - 1);
  }

  List<Cdcpb.Row> nextRows() {
    return nextEvent(Cdcpb.Event::hasEntries).getEntries().getEntriesList();
  }

  Cdcpb.Error nextError() {
    return nextEvent(Cdcpb.Event::hasError).getError();
  }

  Cdcpb.Event nextEvent(Predicate<Cdcpb.Event> wanted) {
    return next(message -> message.getEventsCount() > 0 && wanted.test(message.getEvents(0)))
        .getEvents(0);
  }

  /** Skips messages up to a wanted one. The test's timeout ends a wait in vain. */
  ChangeDataEvent next(Predicate<ChangeDataEvent> wanted) {
    try {
      ChangeDataEvent message = messages.take();
      while (!wanted.test(message)) {
        message = messages.take();
      }
      return message;
    } catch (InterruptedException e) {
      throw new AssertionError("The wanted message did not come", e);
    }
  }
}
