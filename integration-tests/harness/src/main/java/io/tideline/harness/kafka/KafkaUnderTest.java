package io.tideline.harness.kafka;

import io.tideline.harness.destination.DestinationUnderTest;
import io.tideline.harness.destination.FeedTarget;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Random;

/** A broker of the test's own, with a canal-json topic for each feed. */
public final class KafkaUnderTest implements DestinationUnderTest {
  private final KafkaBroker broker;

  public KafkaUnderTest(Path dir) throws IOException {
    broker = KafkaBroker.start(dir);
  }

  @Override
  public String name() {
    return "Kafka";
  }

  @Override
  public Path jobJar(Path checkout) {
    return checkout.resolve("job/target/tideline.jar");
  }

  @Override
  public FeedTarget open(String name, Random variety, boolean bulky) {
    return new TopicTarget(
        broker.bootstrapServers(),
        name,
        "partition-num=%d&compression=%s"
            .formatted(1 + variety.nextInt(3), bulky ? "lz4" : "none"));
  }

  @Override
  public void stop() {
    broker.stop();
  }

  @Override
  public void restart() {
    broker.restart();
  }

  @Override
  public void close() {
    broker.close();
  }
}
