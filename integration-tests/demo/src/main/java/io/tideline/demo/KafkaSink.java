package io.tideline.demo;

import io.tideline.harness.validate.Message;
import io.tideline.harness.validate.Scope;
import io.tideline.harness.validate.TopicReader;
import io.tideline.harness.validate.Validators;
import io.tideline.harness.validate.Verdict;
import io.tideline.simulator.SimulatedCluster;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** One canal-json topic. */
final class KafkaSink implements DemoSink {
  private static final String TOPIC = "shop";

  private final SimulatedCluster tikv;
  private final String brokers;
  private final Workspace workspace;
  private final TopicReader topic;

  KafkaSink(SimulatedCluster tikv, String brokers, Workspace workspace) {
    this.tikv = tikv;
    this.brokers = brokers;
    this.workspace = workspace;
    topic = new TopicReader(brokers, TOPIC);
  }

  String brokers() {
    return brokers;
  }

  @Override
  public String name() {
    return "Kafka";
  }

  @Override
  public String address() {
    return "Kafka:         " + brokers + ", topic " + TOPIC;
  }

  @Override
  public Path jobJar() {
    return workspace.jobJar();
  }

  @Override
  public String sinkUri() {
    return "kafka://%s/%s?protocol=canal-json&enable-tidb-extension=true".formatted(brokers, TOPIC);
  }

  @Override
  public String config() {
    return "";
  }

  @Override
  public long deliveredTs() {
    topic.poll();
    return topic.watermark();
  }

  @Override
  public String amount() {
    return "in Kafka %6d"
        .formatted(
            topic.messages().stream()
                .filter(message -> message.kind() == Message.Kind.ROW)
                .count());
  }

  @Override
  public List<String> samples() {
    return Stream.of("INSERT", "UPDATE", "ALTER")
        .flatMap(
            type ->
                topic.messages().stream().filter(message -> message.type().equals(type)).limit(1))
        .map(Message::raw)
        .toList();
  }

  @Override
  public Verdict judge(Scope scope, Screen screen) {
    screen.announce("Comparing what a read_committed consumer sees with what the shop committed.");
    return Validators.check(tikv.ledger(), scope, topic.readToEnd());
  }
}
