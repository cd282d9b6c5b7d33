package io.tideline.bench;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.function.ObjIntConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** A new topic for one run. */
final class Topic implements AutoCloseable {
  final String name = "bench-" + UUID.randomUUID();
  private final List<TopicPartition> partitions;
  private final Admin admin;
  private final KafkaConsumer<byte[], byte[]> consumer;

  Topic(String brokers, int count) throws ExecutionException, InterruptedException {
    partitions =
        IntStream.range(0, count).mapToObj(number -> new TopicPartition(name, number)).toList();
    admin = Admin.create(Map.of("bootstrap.servers", brokers));
    admin.createTopics(List.of(new NewTopic(name, count, (short) 1))).all().get();
    consumer =
        new KafkaConsumer<>(
            Map.of(
                "bootstrap.servers",
                brokers,
                "isolation.level",
                "read_committed",
                "auto.offset.reset",
                "earliest",
                "fetch.max.wait.ms",
                20,
                "max.partition.fetch.bytes",
                4 << 20,
                "max.poll.records",
                10_000,
                "receive.buffer.bytes",
                4 << 20),
            new ByteArrayDeserializer(),
            new ByteArrayDeserializer());
    consumer.assign(partitions);
  }

  /** Committed or not, with a marker for each transaction. */
  long written() throws ExecutionException, InterruptedException {
    return admin
        .listOffsets(
            partitions.stream().collect(Collectors.toMap(one -> one, one -> OffsetSpec.latest())))
        .all()
        .get()
        .values()
        .stream()
        .mapToLong(ListOffsetsResult.ListOffsetsResultInfo::offset)
        .sum();
  }

  /** On the broker's disk. */
  long logBytes() throws ExecutionException, InterruptedException {
    int broker = admin.describeCluster().nodes().get().iterator().next().id();
    return admin.describeLogDirs(List.of(broker)).allDescriptions().get().values().stream()
        .flatMap(directories -> directories.values().stream())
        .flatMap(directory -> directory.replicaInfos().entrySet().stream())
        .filter(replica -> replica.getKey().topic().equals(name))
        .mapToLong(replica -> replica.getValue().size())
        .sum();
  }

  /** How far {@link #read} has come. */
  long position() {
    return partitions.stream().mapToLong(consumer::position).sum();
  }

  /** Hands over the next committed messages with their partitions, if there are any. */
  void read(ObjIntConsumer<byte[]> reader) {
    consumer
        .poll(Duration.ofMillis(100))
        .forEach(record -> reader.accept(record.value(), record.partition()));
  }

  @Override
  public void close() {
    consumer.close();
    admin.deleteTopics(List.of(name));
    admin.close();
  }
}
