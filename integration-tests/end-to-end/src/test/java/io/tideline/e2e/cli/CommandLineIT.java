package io.tideline.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tideline.e2e.Checkout;
import io.tideline.harness.Loopback;
import io.tideline.harness.kafka.RawTopic;
import io.tideline.simulator.core.Hold;
import io.tideline.simulator.tidb.Table;
import java.io.File;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Commands that fail or are killed halfway, and feeds that have no record. */
class CommandLineIT extends OperatedFeedTest {
  private static final String RUN = "POST /jars/.*/run";

  private FlinkGate gate;
  private Table orders;

  @BeforeEach
  void openGate() throws Exception {
    gate = new FlinkGate(flink.webUrl());
    tideline.environment.put("TIDELINE_FLINK", gate.url());
    orders = createTable("orders");
    feed.from(cluster.now());
  }

  @AfterEach
  void closeGate() {
    gate.close();
  }

  @Test
  void collidingTopicsAreNamedAndRemoveAbortsWhatTheFeedLeftOpen() throws Exception {
    createTable("log.day");
    createTable("log_day");
    String config =
        config(
            "sink.dispatchers = [{matcher = ['*.log*'], topic = '%s.{table}'}]".formatted(feed.id));
    String spare = feed.id + "\\.log_day-\\p{XDigit}{8}";
    String pd = "--pd=" + cluster.pdAddresses();
    assertThat(tideline.call("check", pd, "--sink-uri=" + sinkUri(), config).ok().out())
        .containsPattern("`log_day` +" + spare);
    Tideline.Result created = tideline.call(create(config, "--json"));
    assertThat(created.err()).containsPattern("collides with .* goes to " + spare);
    follow(created);

    // As a killed TaskManager leaves them; the second is of a feed whose id begins alike.
    try (KafkaProducer<String, String> own = leaveOpen(feed.id);
        KafkaProducer<String, String> stranger = leaveOpen(feed.id + "-other")) {
      tideline.call(on("remove")).ok();

      assertThatThrownBy(own::commitTransaction).isInstanceOf(KafkaException.class);
      stranger.commitTransaction();
    }
    try (KafkaProducer<String, String> unrecorded = leaveOpen(feed.id)) {
      tideline.call(on("remove", pd, "--sink-uri=" + sinkUri())).ok();

      assertThatThrownBy(unrecorded::commitTransaction).isInstanceOf(KafkaException.class);
    }
    assertThat(RawTopic.read(stack.kafka.bootstrapServers(), feed.id + ".open"))
        .map(record -> new String(record.value(), StandardCharsets.UTF_8))
        .containsExactly(feed.id + "-other");
  }

  @Test
  void aCreateThatFailsAtAnyStepLeavesNothing() throws Exception {
    for (String step : List.of("GET /jobmanager/config", "GET /jars", RUN)) {
      gate.before(step, () -> "broken");
      assertLeavesNothing(1, "broken", create());
      assertThat(gate.sprung()).isTrue();
    }
    assertLeavesNothing(
        5, "cannot be reached", create("--flink=http://127.0.0.1:" + Loopback.freePort()));
    assertLeavesNothing(
        5,
        "cannot be reached",
        create(
            "--flink=http://127.0.0.1:" + Loopback.freePort(),
            "--records=" + recordDirectory().getParent()));
    assertLeavesNothing(
        2, "cannot be set", create("-Dexecution.checkpointing.dir=file:/elsewhere"));
    assertLeavesNothing(
        2, "let GC pass", create("-Dexecution.checkpointing.unaligned.enabled=true"));
    // From here on the start is protected first: Kafka refuses, Flink rejects, the job fails.
    assertLeavesNothing(
        2,
        "auto-create-topic",
        on(
            "create",
            "--pd=" + cluster.pdAddresses(),
            "--sink-uri=" + sinkUri() + "&auto-create-topic=false"));
    assertLeavesNothing(1, "arallelism", create("--parallelism=3", "-Dpipeline.max-parallelism=2"));
    assertLeavesNothing(1, "", create("-Dstate.backend.type=nonsense"));
    long old = feed.startTs();
    cluster.gc().collectPast(old);
    assertLeavesNothing(2, "is behind TiDB's GC safe point", create("--start-ts=" + old));
  }

  @Test
  void aFailedCleanUpIsReportedBesideTheCause() throws Exception {
    List<Hold> outage = new ArrayList<>();
    gate.before(RUN, () -> outage.add(cluster.faults().pdOutage()) ? "the first cause" : null);

    Tideline.Result result = tideline.call(create()).fails(1, "the first cause");

    assertThat(result.err()).contains("Warning: The clean-up failed too", "PD at");
    outage.forEach(Hold::close);
    tideline.call(on("remove")).ok();
    assertThat(recordDirectory()).doesNotExist();
  }

  @Tag("long")
  @Test
  void everyCommandCanBeKilledHalfwayAndRunAgain() throws Exception {
    String[] create = create("--start-ts=" + feed.startTs(), "--json");
    killed(false, RUN, create);
    killed(true, RUN, create);
    follow(tideline.call(create));
    insert(orders, 0, 5).commit();
    assertDelivered();

    killed(true, "POST /jobs/.*/stop", on("pause"));
    flink.rest().awaitState(feed.job(), "FINISHED");
    assertThat(tideline.call(on("pause")).ok().out()).contains("savepoint-");
    insert(orders, 5, 10).commit();

    killed(true, RUN, on("resume"));
    follow(tideline.call(on("resume", "--json")));
    assertDelivered();
    assertHoldsGc();

    killed(true, "PATCH .*", on("remove"));
    assertThat(query().path("state").asText()).isEqualTo("removed");
    tideline.call(on("resume")).fails(4, "it is removed");
    tideline.call(on("remove")).ok();
    assertThat(entries()).isEmpty();
    assertThat(recordDirectory()).doesNotExist();
  }

  @Tag("long")
  @Test
  void aKeptSavepointOutlivesTheFeedsOwnSafePoint() throws Exception {
    follow(tideline.call(create(config(""), "--startup=latest", "--json")));
    feed.awaitWatermark(insert(orders, 0, 5).commit());
    String path =
        tideline
            .call(on("savepoint", "--keep=6h", "--json"))
            .ok()
            .json()
            .required("savepoint")
            .asText();
    String kept =
        entries().keySet().stream().filter(name -> name.contains(".keep-")).findAny().orElseThrow();
    assertThat(cluster.gc().timeToLive(kept))
        .isBetween(Duration.ofMinutes(358), Duration.ofHours(6));
    long later = insert(orders, 5, 10).commit();
    feed.await("the feed to move on", () -> feed.safePointIn(entries()) > later);
    assertThat(cluster.gc().collect()).isLessThan(later);

    // No savepoint can be taken, so the last checkpoint is kept.
    gate.before("POST /jobs/.*/stop", () -> "no room");
    assertThat(tideline.call(on("pause")).ok().err())
        .contains("no room", "Keeping the last checkpoint");
    follow(tideline.call(on("resume", "--from-savepoint=" + path, "--no-confirm", "--json")));
    feed.awaitWatermark(cluster.now());

    assertThat(feed.rows().stream().map(row -> Integer.parseInt(row.after().get("id"))))
        .containsExactly(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 5, 6, 7, 8, 9);
    tideline.call(on("remove")).ok();
    assertThat(entries()).isEmpty();
  }

  @Test
  void aResumeThatIsRefusedLeavesTheFeedAsItWas() throws Exception {
    follow(tideline.call(create("--start-ts=" + feed.startTs(), "--json")));
    feed.awaitWatermark(insert(orders, 0, 5).commit());
    String savepoint = flink.rest().stopWithSavepoint(feed.job(), dir.resolve("elsewhere"));
    awaitQuery("Flink's own stop", found -> found.path("savepoint").asText().equals(savepoint));
    Map<String, Long> held = entries();

    tideline.call(on("resume", "--overwrite-checkpoint-ts=now")).fails(2, "--no-confirm");
    tideline.call(on("resume", "--resnapshot=shop.nothing")).fails(2, "names no table");
    tideline
        .call(
            on(
                "resume",
                "--overwrite-checkpoint-ts=" + (feed.startTs() >> 1),
                "--no-confirm",
                "--resnapshot=shop"))
        .fails(2, "one table");
    gate.before(RUN, () -> "rejected");
    tideline
        .call(on("resume", "--overwrite-checkpoint-ts=now", "--no-confirm"))
        .fails(1, "rejected");

    assertThat(entries()).isEqualTo(held);
    assertThat(query().path("state").asText()).isEqualTo("stopped");
    insert(orders, 5, 10).commit();
    follow(tideline.call(on("resume", "--json")));
    assertDelivered();
  }

  @Tag("long")
  @Test
  void aJobOfFlinksOwnToolsIsQueriedAndRemovedWithoutARecord() throws Exception {
    String pd = "--pd=" + cluster.pdAddresses();
    List<String> arguments = List.of(pd, "--sink-uri=" + sinkUri(), "--changefeed-id=" + feed.id);
    feed.follow(
        flink.rest(),
        flink.rest().run(flink.rest().upload(Checkout.JOB_JAR), arguments, 1, null, Map.of()));
    feed.awaitWatermark(cluster.now());
    String entry = assertHoldsGc();

    JsonNode found = query(pd);
    assertThat(found.path("state").asText()).isEqualTo("normal");
    assertThat(found.path("safe_point_tso").asLong()).isPositive();
    assertThat(tideline.call("list").ok().out()).contains(feed.id);
    tideline.call(on("pause")).fails(3, "Flink's own tools");
    tideline.call(create("--startup=latest")).fails(4, "exists");
    assertThat(entries()).containsOnlyKeys(entry);

    tideline.environment.remove("TIDELINE_FLINK");
    tideline.call(on("remove", pd)).ok();
    assertThat(feed.awaitFailure()).contains("was removed");
    assertThat(entries()).isEmpty();
    tideline.call(on("remove", pd)).fails(3, "There is no feed");
  }

  @Test
  void aLiteralSecretIsNeitherStoredNorShown() throws Exception {
    // Without a mechanism the credentials are not used, as in TiCDC.
    String uri = "--sink-uri=" + sinkUri() + "&sasl-user=feed&sasl-password=hunter2";
    Tideline.Result created =
        tideline.call(on("create", "--pd=" + cluster.pdAddresses(), uri, "--json"));
    follow(created);

    tideline.call(on("pause")).ok();
    tideline.call(on("resume")).fails(2, "literal secret");
    tideline.call(on("resume", uri + "&partition-num=1")).fails(2, "more than its secrets");
    follow(tideline.call(on("resume", uri, "--json")));

    List<String> texts = new ArrayList<>(List.of(created.err(), query().toString()));
    try (Stream<Path> records = Files.walk(recordDirectory());
        Stream<Path> logs = Files.walk(dir.resolve("log"))) {
      for (Path file :
          Stream.concat(records, logs)
              .filter(
                  found -> found.toString().matches(".*(\\.json|\\.log|\\.err|\\.out|/note-.*)"))
              .toList()) {
        texts.add(Files.readString(file));
      }
    }
    assertThat(texts)
        .anyMatch(text -> text.contains("sasl-password=xxxxx"))
        .noneMatch(text -> text.contains("hunter2"));
  }

  @Tag("long")
  @Test
  void ofTwoCreatesOneIsRefusedAndTheOtherIsWhole() throws Exception {
    String[] other = create(config(""), "--start-ts=" + feed.startTs(), "--json");
    List<Tideline.Result> others = new ArrayList<>();
    gate.before(
        RUN,
        () -> {
          others.add(tideline.call(other));
          // By now the first one counts as killed.
          cluster.advanceClock(Duration.ofMinutes(3));
          others.add(tideline.call(other));
          return null;
        });

    Tideline.Result overtaken = tideline.call(create("--startup=latest"));

    assertThat(recordDirectory().resolve("runs").toFile().list()).hasSize(1);
    overtaken.fails(4, "Another command has taken");
    others.get(0).fails(4, "a create with other settings");
    follow(others.get(1));
    insert(orders, 0, 5).commit();
    assertDelivered();
    assertHoldsGc();
    assertThat(tideline.call(on("pause")).ok().out()).contains("savepoint-");
  }

  @Test
  void anExclusionThatMatchesNothingNeedsAConfirmation() throws Exception {
    String config =
        config(
            """
            filter.rules = ['shop.*', 'shop.ordrs']
            sink.column-selectors = [{matcher = ['shop.*'], columns = ['*', '!notes']}]
            """);
    String[] named = {"'shop.ordrs'", "nearest is shop.orders.", "'!notes'", "nearest is note."};

    assertThat(tideline.call(check(config)).ok().out()).contains(named);
    assertLeavesNothing(2, "--no-confirm", create(config));
    gate.before(RUN, () -> "it got this far");
    assertThat(tideline.call(create(config, "--no-confirm")).fails(1, "this far").err())
        .contains(named);
  }

  @Test
  void aFlinkThatCannotRunTheJobIsRefusedByName() throws Exception {
    gate.answer("/jobmanager/environment", "{\"jvm\": {\"version\": \"VM - V - 11/11.0.2\"}}");
    assertLeavesNothing(2, "runs on Java 11", create());

    gate.answer("/overview", "{\"flink-version\": \"1.19.3\"}");
    assertLeavesNothing(2, "Flink 1.19.3 is too old", create());
    assertThat(tideline.call(check()).fails(1, "1 error").out())
        .contains("Flink 1.19.3 is too old");
  }

  @Test
  void checkWarnsBeforeMetaspaceRunsOut() throws Exception {
    assertThat(tideline.call(check()).ok().out()).doesNotContain("metaspace");

    String figures =
        """
        [{"id": "Status.JVM.Memory.Metaspace.Used", "%s": "241172480"},
         {"id": "Status.JVM.Memory.Metaspace.Max", "%s": 2.68435456E8}]""";
    gate.answer("/jobmanager/metrics", figures.formatted("value", "value"));
    gate.answer("/taskmanagers/metrics", figures.formatted("max", "min"));

    assertThat(tideline.call(check()).ok().out())
        .contains("jobmanager has used 230 of its 256 MiB", "taskmanager has used 230 of its 256");
  }

  @Test
  void queryGivesSettingsThatUpdateTakesBack() throws Exception {
    String config = config("[filter]\nrules = ['shop.*'] # sasl-password = 'hunter2'");
    follow(tideline.call(create(config, "-Dweb.timeout=7000", "--json")));
    JsonNode running = query();
    assertThat(running.required("lag_ms").asLong())
        .isEqualTo(
            Math.max(
                0,
                Duration.between(
                        Instant.parse(running.required("checkpoint_time").asText()),
                        Instant.parse(running.required("measured_at").asText()))
                    .toMillis()));
    assertThat(tideline.call(on("query")).ok().out())
        .contains("Measured", "filter.rules = [\"shop.*\"]", "-Dweb.timeout=7000")
        .doesNotContain("hunter2");
    tideline.call(on("pause", "--no-confirm")).ok();

    String text = tideline.call(on("query", "--print-config")).ok().out();
    assertThat(text).isEqualTo(running.required("config").asText());
    List<String> flags =
        new ArrayList<>(List.of("--config=" + Files.writeString(dir.resolve("back.toml"), text)));
    running.required("flags").forEach(flag -> flags.add(flag.asText()));
    assertThat(tideline.call(on("update", flags.toArray(String[]::new))).ok().out())
        .contains("has these settings already");

    String mistyped =
        config("sink.column-selectors = [{matcher = ['shop.*'], columns = ['*', '!notes']}]");
    assertThat(tideline.call(on("update", mistyped)).fails(2, "--no-confirm").err())
        .contains("nearest is note.", "meant to be left out");
    assertThat(tideline.call(on("query", "--print-config")).ok().out()).isEqualTo(text);
  }

  @Tag("long")
  @Test
  void damagedFilesAreNamedAndDoNotStandInTheWayOfRemove() throws Exception {
    follow(tideline.call(create("--json")));
    String savepoint =
        tideline.call(on("pause", "--json")).ok().json().required("restore_from").asText();
    Path metadata = Path.of(URI.create(savepoint)).resolve("_metadata");
    byte[] whole = Files.readAllBytes(metadata);
    Files.write(metadata, Arrays.copyOf(whole, whole.length / 2));

    tideline.call(on("resume")).fails(1, savepoint + " cannot be read", "--from-savepoint");

    Files.write(metadata, whole);
    follow(tideline.call(on("resume", "--json")));
    File record = recordDirectory().toFile().listFiles((in, name) -> name.endsWith(".json"))[0];
    JsonNode json = new ObjectMapper().readTree(record);
    ((ObjectNode) json.required("feed")).putNull("run");
    Files.writeString(record.toPath(), json.toString());

    tideline.call(on("query")).fails(5, record + " is damaged", "tideline remove");
    tideline.call(on("remove", "--no-confirm")).ok();
    assertThat(flink.rest().state(feed.job())).isEqualTo("CANCELED");
    assertThat(entries()).isEmpty();
    assertThat(recordDirectory()).doesNotExist();
  }

  @Test
  void theArchivesReadmeNeedsOnlyTheArchive() throws Exception {
    String readme = Files.readString(tideline.home.resolve("README.md"));

    assertThat(Pattern.compile("]\\((.*?)[)#]").matcher(readme).results())
        .isNotEmpty()
        .allSatisfy(link -> assertThat(tideline.home.resolve(link.group(1))).exists());
    List<String> firstBlock = readme.split("```(sh\\n)?", -1)[1].lines().toList();
    assertThat(firstBlock).isNotEmpty().allMatch(line -> line.startsWith("bin/tideline "));
    for (String line : firstBlock) {
      tideline.call(line.replace("bin/tideline ", "").replace("'", "").split(" ", -1)).ok();
    }
    assertThat(tideline.run("--version").ok().out().strip().replace(' ', '-'))
        .isEqualTo(tideline.home.getFileName().toString());
  }

  private String[] check(String... more) {
    String[] words = create(more);
    words[0] = "check";
    return words;
  }

  private void assertLeavesNothing(int exit, String cause, String... command) throws Exception {
    assertThat(tideline.call(command).fails(exit, cause).err()).doesNotContain("clean-up");
    assertThat(entries()).isEmpty();
    assertThat(recordDirectory()).doesNotExist();
  }

  /** SIGKILL, just before or after Flink has that request. */
  private void killed(boolean afterFlink, String request, String... command) throws Exception {
    CompletableFuture<Process> process = new CompletableFuture<>();
    Callable<String> kill = () -> "killed with " + process.get().destroyForcibly().waitFor();
    if (afterFlink) {
      gate.after(request, kill);
    } else {
      gate.before(request, kill);
    }
    process.complete(tideline.spawn(command));
    assertThat(process.get().waitFor()).isEqualTo(137);
  }

  private KafkaProducer<String, String> leaveOpen(String feedId) throws Exception {
    KafkaProducer<String, String> producer =
        new KafkaProducer<>(
            Map.of(
                "bootstrap.servers",
                stack.kafka.bootstrapServers(),
                "transactional.id",
                "tideline-" + feedId + ".1-0-1",
                "transaction.timeout.ms",
                "900000"),
            new StringSerializer(),
            new StringSerializer());
    producer.initTransactions();
    producer.beginTransaction();
    producer.send(new ProducerRecord<>(feed.id + ".open", 0, null, feedId)).get();
    return producer;
  }
}
