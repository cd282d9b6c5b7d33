package io.tideline.bench.contender;

import io.grpc.ManagedChannel;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.StreamObserver;
import io.tideline.proto.Cdcpb;
import io.tideline.proto.Cdcpb.ChangeDataEvent;
import io.tideline.proto.Cdcpb.ChangeDataRequest;
import io.tideline.proto.ChangeDataGrpc;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * Drains the feed, and produces one ready-made message for each row. Takes the store's address, the
 * brokers, the topic, the size of a message, and region ids.
 */
public final class LimitMain implements StreamObserver<ChangeDataEvent> {
  private final KafkaProducer<byte[], byte[]> producer;
  private final ProducerRecord<byte[], byte[]> message;

  private LimitMain(String brokers, String topic, int bytes) {
    producer =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", brokers, "batch.size", 500_000, "send.buffer.bytes", -1),
            new ByteArraySerializer(),
            new ByteArraySerializer());
    message = new ProducerRecord<>(topic, 0, null, new byte[bytes]);
  }

  public static void main(String[] args) {
    Orders.follow(LimitMain::start);
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // The topic is checked afterwards.
  public void onNext(ChangeDataEvent frame) {
    for (Cdcpb.Event event : frame.getEventsList()) {
      for (Cdcpb.Row row : event.getEntries().getEntriesList()) {
        if (row.getType() == Cdcpb.LogType.COMMITTED || row.getType() == Cdcpb.LogType.COMMIT) {
          producer.send(message);
        }
      }
    }
  }

  @Override
  public void onError(Throwable cause) {
    producer.close();
  }

  @Override
  public void onCompleted() {
    producer.close();
  }

  private static AutoCloseable start(List<String> words) {
    return drain(
        words.get(0),
        words.subList(4, words.size()),
        new LimitMain(words.get(1), words.get(2), Integer.parseInt(words.get(3))));
  }

  /** Subscribes to some regions of a store. */
  static AutoCloseable drain(
      String store, List<String> regions, StreamObserver<ChangeDataEvent> frames) {
    ManagedChannel channel =
        NettyChannelBuilder.forTarget(store).usePlaintext().directExecutor().build();
    StreamObserver<ChangeDataRequest> requests =
        ChangeDataGrpc.newStub(channel).eventFeedV2(frames);
    for (String region : regions) {
      requests.onNext(ChangeDataRequest.newBuilder().setRegionId(Long.parseLong(region)).build());
    }
    return channel::shutdownNow;
  }
}
