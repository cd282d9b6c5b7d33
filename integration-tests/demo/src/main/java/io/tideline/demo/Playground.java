package io.tideline.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.harness.validate.Message;
import io.tideline.harness.validate.TopicReader;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.LoggerFactory;

/**
 * What {@code --keep-running} leaves for docs/tutorial.md: the demo's terminal stands in for a SQL
 * client, which changes {@link Books}, and for a Kafka consumer, which prints that table's topic.
 */
final class Playground {
  private static final String TOPIC = "books";
  private static final String WORDS =
      "Type insert, update or alter here to change %s, and quit or Ctrl-C to stop everything."
          .formatted(Books.NAME);
  private static final long POLL_MILLIS = 200;

  private final Stack.Running servers;
  private final String brokers;
  private final Workspace workspace;
  private final Screen screen;
  private final Books books;

  Playground(Stack.Running servers, String brokers, Workspace workspace, Screen screen) {
    this.brokers = brokers;
    this.servers = servers;
    this.workspace = workspace;
    this.screen = screen;
    books = new Books(servers.tikv());
  }

  /** Returns at the word quit. The end of the input leaves everything up, as under nohup. */
  @SuppressWarnings("FutureReturnValueIgnored") // printNews reports its failure.
  void run(InputStream keyboard) throws IOException, InterruptedException {
    Files.writeString(
        workspace.dir().resolve("books.toml"),
        "[filter]\nrules = [\"%s\"]\n".formatted(Books.NAME));
    explain();
    ScheduledExecutorService consumer = Executors.newSingleThreadScheduledExecutor();
    try (TopicReader topic = new TopicReader(brokers, TOPIC)) {
      consumer.scheduleWithFixedDelay(
          () -> printNews(topic), 0, POLL_MILLIS, TimeUnit.MILLISECONDS);
      if (!obeyUntilQuit(new BufferedReader(new InputStreamReader(keyboard, UTF_8)))) {
        new CountDownLatch(1).await();
      }
      consumer.shutdown();
      consumer.awaitTermination(Long.MAX_VALUE, TimeUnit.SECONDS);
    }
  }

  private void explain() {
    screen.announce(
        "Everything stays up, for docs/tutorial.md. In another terminal, this starts a feed:");
    screen.say(
        "export PATH=%s:\"$PATH\" TIDELINE_FLINK=%s PD=%s KAFKA=%s DEMO=%s"
            .formatted(
                shellQuoted(workspace.root().resolve("deploy/bin")),
                servers.flink().webUrl(),
                servers.tikv().pdAddresses(),
                brokers,
                shellQuoted(workspace.dir())));
    screen.say(
        "tideline create -c books --pd \"$PD\" --config \"$DEMO/books.toml\""
            + " --sink-uri \"kafka://$KAFKA/%s?protocol=canal-json&enable-tidb-extension=true\""
                .formatted(TOPIC));
    screen.announce("The rows and DDL in topic %s are printed here. %s".formatted(TOPIC, WORDS));
  }

  /** Returns false if the input ended first. */
  private boolean obeyUntilQuit(BufferedReader keyboard) throws IOException {
    for (String line = keyboard.readLine(); line != null; line = keyboard.readLine()) {
      // Under the lock, so that a statement is printed ahead of its message.
      synchronized (screen) {
        switch (line.strip()) {
          case "insert" -> screen.say("committed: " + books.insert());
          case "update" -> screen.say("committed: " + books.update());
          case "alter" -> screen.say("committed: " + books.alter());
          case "quit" -> {
            return true;
          }
          case "" -> {}
          default -> screen.say("The simulator takes no SQL. " + WORDS);
        }
      }
    }
    return false;
  }

  private void printNews(TopicReader topic) {
    try {
      for (Message message : topic.poll()) {
        if (message.kind() != Message.Kind.WATERMARK) {
          synchronized (screen) {
            screen.say("in Kafka:  " + message.raw());
          }
        }
      }
    } catch (RuntimeException | AssertionError e) {
      LoggerFactory.getLogger(Playground.class).error("Topic {} cannot be read.", TOPIC, e);
      screen.say(
          "Error: topic %s is no longer printed. The demo reads only canal-json with enable-tidb-extension=true; the cause is in %s"
              .formatted(TOPIC, workspace.logs()));
      throw e;
    }
  }

  private static String shellQuoted(Path path) {
    return "'" + path.toString().replace("'", "'\\''") + "'";
  }
}
