package io.tideline.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.flink.FlinkRest;
import io.tideline.harness.kafka.KafkaBroker;
import io.tideline.harness.validate.Message;
import io.tideline.harness.validate.Scope;
import io.tideline.harness.validate.TopicReader;
import io.tideline.harness.validate.Validators;
import io.tideline.harness.validate.Verdict;
import io.tideline.job.Submission;
import io.tideline.job.config.JobArguments;
import io.tideline.ledger.Ledger;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** One changefeed with a topic of its own, submitted the way the job's entry point does it. */
public final class Feed implements AutoCloseable {
  private static final String RECOVERY_PATH = "execution.state-recovery.path";
  private static final Set<String> ENDED = Set.of("FINISHED", "FAILED", "CANCELED");

  private static final int BLOCKED_CHECKPOINTS = 2000;

  public final String id;
  public final String topic;
  public final List<String> warnings = new ArrayList<>();

  private final LocalStack stack;
  private final String pdAddresses;
  private final String brokers;
  private final Configuration flink;
  private final TopicReader reader;
  private String uriParameters = "enable-tidb-extension=true&partition-num=3";
  private String sinkUri;
  private String config = "";
  private List<String> flags = List.of();
  private long startTs;
  private FlinkRest rest;
  private String jarId;
  private String job;
  private boolean asApplication;

  public Feed(LocalStack stack, String pdAddresses) {
    this(stack, pdAddresses, stack.kafka);
  }

  public Feed(LocalStack stack, String pdAddresses, KafkaBroker kafka) {
    // Random, so that it is not that of a feed on a real cluster.
    this(stack, pdAddresses, kafka, "test-" + UUID.randomUUID().toString().substring(0, 8));
  }

  public Feed(LocalStack stack, String pdAddresses, KafkaBroker kafka, String id) {
    this(stack, pdAddresses, kafka, id, id);
  }

  public Feed(LocalStack stack, String pdAddresses, KafkaBroker kafka, String id, String topic) {
    this.id = id;
    this.topic = topic;
    brokers = kafka.bootstrapServers();
    this.stack = stack;
    rest = stack.rest;
    this.pdAddresses = pdAddresses;
    reader = new TopicReader(brokers, topic);
    flink = stack.clientSettings();
    flink("execution.checkpointing.interval", "200ms");
    flink("execution.checkpointing.dir", stack.dir.resolve("checkpoints").toUri().toString());
    flink("restart-strategy.type", "fixed-delay");
    flink("restart-strategy.fixed-delay.attempts", "20");
    flink("restart-strategy.fixed-delay.delay", "100ms");
  }

  /** Runs the job jar on a cluster of separate processes from now on. */
  public Feed on(FlinkRest cluster) throws IOException {
    rest = cluster;
    jarId = cluster.upload(Checkout.JOB_JAR);
    stack.clientSettings().keySet().forEach(flink::removeKey);
    return this;
  }

  public Feed flink(String key, String value) {
    flink.setString(key, value);
    return this;
  }

  /**
   * The program sees what it does in application mode with high availability, where it cannot tell
   * whether Flink will restore state.
   */
  public Feed asApplication() {
    asApplication = true;
    return this;
  }

  /** Further flags, in place of earlier ones. */
  public Feed flags(String... more) {
    flags = List.of(more);
    return this;
  }

  /** Writes there instead of to its topic. */
  public Feed sinkUri(String uri) {
    sinkUri = uri;
    return this;
  }

  public Feed uriParameters(String parameters) {
    uriParameters = parameters;
    return this;
  }

  /** Lines of the config file, after one that lets GC come right up to the feed. */
  public Feed config(String lines) {
    config = lines;
    return this;
  }

  /** Every later submission repeats this {@code --start-ts}. */
  public Feed from(long ts) {
    startTs = ts;
    return this;
  }

  public long startTs() {
    return startTs;
  }

  /** Existing rows count as committed at the start ts. */
  public long owedAfter() {
    return flags.contains("--startup=initial") || flags.contains("--startup=snapshot")
        ? startTs - 1
        : startTs;
  }

  public void start(int parallelism) throws Exception {
    submit(new Configuration(flink), parallelism);
  }

  public void restore(String path, int parallelism) throws Exception {
    Configuration settings = new Configuration(flink);
    settings.setString(RECOVERY_PATH, path);
    submit(settings, parallelism);
  }

  /** Goes on with a job that was submitted some other way. */
  public void follow(FlinkRest cluster, String jobId) {
    rest = cluster;
    job = jobId;
  }

  /** Forgets the job, whose cluster is about to end. */
  public void unfollow() {
    job = null;
  }

  /** Of PD's entries, those that follow this feed's checkpoints. */
  public Map<String, Long> positionsIn(Map<String, Long> entries) {
    Map<String, Long> own = new TreeMap<>(entries);
    own.keySet().removeIf(name -> !name.matches("tideline-" + id + "\\.\\d+"));
    return own;
  }

  /** The lowest of them, or zero. */
  public long safePointIn(Map<String, Long> entries) {
    return positionsIn(entries).values().stream().min(Long::compare).orElse(0L);
  }

  public String job() {
    return job;
  }

  public String stopWithSavepoint() {
    awaitNewCheckpoint();
    return rest.stopWithSavepoint(job, stack.dir.resolve("savepoints"));
  }

  /** Returns the path of the last checkpoint. */
  public String cancel() {
    rest.cancel(job);
    return lastCheckpoint();
  }

  public String lastCheckpoint() {
    return rest.latestCheckpoint(job).orElseThrow().externalPath();
  }

  public void failTasks() throws Exception {
    int restarts = restarts();
    stack.replaceTaskManager();
    await("a restart", () -> restarts() > restarts);
  }

  /** Has this job's checkpoints fail at their last step. Returns once some have. */
  public void failAllCheckpoints() throws IOException {
    Path own = stack.dir.resolve("checkpoints").resolve(job);
    long newest = rest.latestCheckpoint(job).orElseThrow().id();
    // From the top, so that none succeeds after one has failed.
    for (long id = newest + BLOCKED_CHECKPOINTS; id > newest; id--) {
      Path dir = Files.createDirectories(own.resolve("chk-" + id));
      if (!dir.resolve("_metadata").toFile().createNewFile()) {
        break;
      }
    }
    long failed = rest.failedCheckpoints(job);
    await("checkpoints to fail", () -> rest.failedCheckpoints(job) >= failed + 3);
  }

  public int restarts() {
    return rest.restarts(job);
  }

  public void await(String what, Callable<Boolean> condition) {
    rest.await(job, what, condition);
  }

  public void awaitNewCheckpoint() {
    rest.awaitState(job, "RUNNING");
    rest.awaitCheckpoints(job, rest.completedCheckpoints(job) + 1);
  }

  public void awaitWatermark(long ts) {
    await("a watermark at " + ts, () -> watermark() >= ts);
  }

  public long watermark() {
    reader.poll();
    return reader.watermark();
  }

  /** Waits until the job has failed for good, and returns its exception history. */
  public String awaitFailure() {
    rest.awaitState(job, "FAILED");
    return rest.exceptionHistory(job);
  }

  /** The sum of a counter over all subtasks, as last fetched. */
  public long metric(String name) {
    return rest.metric(job, name).stream().mapToLong(Long::parseLong).sum();
  }

  public List<Message> messages() {
    return reader.readToEnd();
  }

  public List<Message> rows() {
    return messages().stream().filter(message -> message.kind() == Message.Kind.ROW).toList();
  }

  /** Fails unless the topic holds just what was committed in the scope, and that is something. */
  public void assertHolds(Ledger ledger, Scope scope) {
    Verdict verdict = Validators.check(ledger, scope, messages());
    assertThat(verdict.problems()).as(verdict.summary()).isEmpty();
    assertThat(verdict.committed()).isPositive().isEqualTo(verdict.delivered());
  }

  @Override
  public void close() {
    reader.close();
    if (job != null && !ENDED.contains(rest.state(job))) {
      rest.cancel(job);
    }
    job = null;
  }

  private void submit(Configuration settings, int parallelism) throws Exception {
    settings.setString("parallelism.default", String.valueOf(parallelism));
    Path file =
        Files.writeString(stack.dir.resolve(id + ".toml"), "gc-retention = '0s'\n" + config);
    String uri = "kafka://%s/%s?protocol=canal-json&%s".formatted(brokers, topic, uriParameters);
    Stream<String> usual =
        Stream.of(
            "--pd=" + pdAddresses,
            "--sink-uri=" + (sinkUri == null ? uri : sinkUri),
            "--changefeed-id=" + id,
            "--config=" + file,
            "--start-ts=" + startTs);
    List<String> words = Stream.concat(usual, flags.stream()).toList();
    if (jarId != null) {
      job =
          rest.run(
              jarId, words, parallelism, settings.getString(RECOVERY_PATH, null), settings.toMap());
      return;
    }
    JobArguments arguments = JobArguments.parse(words.toArray(String[]::new));
    job =
        new Submission(arguments, warnings::add)
            .submit(
                asApplication ? application(settings) : new StreamExecutionEnvironment(settings))
            .getJobID()
            .toHexString();
  }

  private static StreamExecutionEnvironment application(Configuration settings) {
    Configuration shown = new Configuration(settings);
    shown.removeKey(RECOVERY_PATH);
    shown.setString("high-availability.type", "zookeeper");
    shown.setString("$internal.pipeline.job-id", "0".repeat(32));
    return new StreamExecutionEnvironment(settings) {
      @Override
      public ReadableConfig getConfiguration() {
        return shown;
      }
    };
  }
}
