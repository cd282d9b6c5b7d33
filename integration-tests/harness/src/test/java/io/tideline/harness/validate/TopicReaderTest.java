package io.tideline.harness.validate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.awaitility.Awaitility.await;

import io.tideline.harness.kafka.KafkaBroker;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TopicReaderTest {
  private static final String TOPIC = "feed";
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  @Test
  void readsOnlyCommittedTransactionsAcrossABrokerRestart(@TempDir Path dir) throws Exception {
    try (KafkaBroker broker = KafkaBroker.start(dir);
        TopicReader reader = new TopicReader(broker.bootstrapServers(), TOPIC);
        Producer<String, String> producer = producer(broker)) {
      assertThat(reader.poll()).isEmpty();
      assertThat(reader.readToEnd()).isEmpty();
      try (Admin admin = Admin.create(Map.of("bootstrap.servers", broker.bootstrapServers()))) {
        admin.createTopics(List.of(new NewTopic(TOPIC, 2, (short) 1))).all().get();
      }

      producer.initTransactions();
      beginWithWatermark(producer, 0, 10);
      producer.abortTransaction();
      beginWithWatermark(producer, 0, 20);
      producer.commitTransaction();
      beginWithWatermark(producer, 1, 30);
      await().atMost(PATIENCE).until(() -> !reader.poll().isEmpty());
      assertThat(reader.readToEnd()).extracting(Message::commitTs).containsExactly(20L);
      assertThat(reader.watermark()).isZero();

      broker.stop();
      assertThat(reader.poll()).isEmpty();
      broker.restart();
      producer.commitTransaction();
      await().atMost(PATIENCE).until(() -> reader.readToEnd().size() > 1);
      assertThat(reader.messages()).extracting(Message::commitTs).containsExactly(20L, 30L);
      assertThat(reader.watermark()).isEqualTo(20);

      producer.beginTransaction();
      producer.send(new ProducerRecord<>(TOPIC, "not JSON")).get();
      producer.commitTransaction();
      await()
          .atMost(PATIENCE)
          .untilAsserted(() -> assertThatIllegalArgumentException().isThrownBy(reader::poll));
      assertThatIllegalArgumentException().isThrownBy(reader::readToEnd);
    }
  }

  private static Producer<String, String> producer(KafkaBroker broker) {
    return new KafkaProducer<>(
        Map.of(
            "bootstrap.servers",
            broker.bootstrapServers(),
            "transactional.id",
            "test",
            "transaction.timeout.ms",
            900_000),
        new StringSerializer(),
        new StringSerializer());
  }

  private static void beginWithWatermark(Producer<String, String> producer, int partition, long ts)
      throws Exception {
    String watermark =
        """
        {"database":"","table":"","isDdl":false,"type":"TIDB_WATERMARK","sql":"",
         "_tidb":{"watermarkTs":%d}}"""
            .formatted(ts);
    producer.beginTransaction();
    producer.send(new ProducerRecord<>(TOPIC, partition, null, watermark)).get();
  }
}
