package io.tideline.harness.flink;

import io.tideline.harness.Loopback;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;
import java.util.stream.Stream;

/**
 * A Flink session cluster on loopback: a JobManager with its web UI and a TaskManager, each a child
 * process that dies with this JVM. Like a stock cluster, it configures no checkpointing.
 */
public final class StandaloneFlink implements AutoCloseable {
  private static final String TETHER = "io.tideline.flinkruntime.Tethered";
  private static final String JOB_MANAGER =
      "org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint";
  private static final String TASK_MANAGER =
      "org.apache.flink.runtime.taskexecutor.TaskManagerRunner";
  private static final String ZOOKEEPER =
      "org.apache.flink.shaded.zookeeper3.org.apache.zookeeper.server.ZooKeeperServerMain";
  private static final String QUORUM = "high-availability.zookeeper.quorum";
  private static final String CLI = "org.apache.flink.client.cli.CliFrontend";

  public record CommandResult(int exitCode, String stdout, String stderr) {}

  public static final class Builder {
    private final Path dir;
    private final Path lib;
    private final Map<String, String> config = new HashMap<>();
    private final List<Path> classPath = new ArrayList<>();
    private int slots = 4;
    private int heapMib = 512;

    private Builder(Path dir, Path lib) {
      this.dir = dir;
      this.lib = lib;
    }

    public Builder slots(int slots) {
      this.slots = slots;
      return this;
    }

    /** Of each process. */
    public Builder heapMib(int mib) {
      heapMib = mib;
      return this;
    }

    /** As if the jar lay in Flink's {@code lib/}. */
    public Builder library(Path jar) {
      classPath.add(jar.toAbsolutePath());
      return this;
    }

    public Builder config(String key, String value) {
      config.put(key, value);
      return this;
    }

    /** Adds a ZooKeeper, the one in Flink's own jars, so that jobs outlive the JobManager. */
    public Builder highAvailability() throws IOException {

      config("high-availability.type", "zookeeper");
      config("high-availability.storageDir", dir.resolve("ha").toUri().toString());
      // A killed leader's successor waits this long.
      config("high-availability.zookeeper.client.session-timeout", "6s");
      config("high-availability.zookeeper.client.retry-wait", "500ms");
      return config(QUORUM, Loopback.HOST + ":" + Loopback.freePort());
    }

    /** Returns once the TaskManager has registered. */
    public StandaloneFlink start() throws IOException {
      List<Path> more = new ArrayList<>(classPath);
      more.add(TaskBreaker.install(dir));
      StandaloneFlink flink =
          new StandaloneFlink(new FlinkHome(dir, lib, more, heapMib, slots, config));
      try {
        if (config.containsKey(QUORUM)) {
          flink.startZooKeeper(config.get(QUORUM));
        }
        flink.startJobManager();
        flink.startTaskManager();
        return flink;
      } catch (IOException | RuntimeException e) {
        flink.close();
        throw e;
      }
    }
  }

  private record Child(String name, Process process) {
    void kill() {
      process.destroyForcibly().onExit().join();
    }
  }

  private final FlinkHome home;
  private final FlinkRest rest;

  private final List<Child> children = new ArrayList<>();
  private final AtomicInteger taskManagers = new AtomicInteger();
  private final AtomicInteger commands = new AtomicInteger();
  private final Deque<Child> jobManagers = new ConcurrentLinkedDeque<>();
  private boolean closed;

  private StandaloneFlink(FlinkHome home) {
    this.home = home;
    rest = new FlinkRest(webUrl());
  }

  /**
   * @param dir takes the configuration, temporary files and, under {@code log/}, the logs
   * @param lib the {@code target/lib} folder of the flink-runtime module
   */
  public static Builder builder(Path dir, Path lib) {
    return new Builder(dir, lib);
  }

  public String webUrl() {
    return "http://" + home.restAddress;
  }

  public FlinkRest rest() {
    return rest;
  }

  /**
   * Flink's REST API runs only jars. This one names the main class of a {@link Builder#library},
   * and holds nothing, which makes a submission cost a fraction.
   */
  public Path manifestOf(Path library) throws IOException {
    Path path = home.dir.resolve("main.jar");
    try (JarFile whole = new JarFile(library.toFile())) {
      new JarOutputStream(Files.newOutputStream(path), whole.getManifest()).close();
    }
    return path;
  }

  /** Starts one more TaskManager and waits until it has registered. */
  public void startTaskManager() throws IOException {
    String id = "taskmanager-" + taskManagers.incrementAndGet();
    String dir = home.dir.toString();
    Child taskManager =
        spawn(
            id,
            List.of(
                TaskBreaker.class.getName(),
                dir,
                TASK_MANAGER,
                "--configDir",
                dir,
                "-Dtaskmanager.resource-id=" + id));
    Waits.patiently()
        .alias(id + " to register; logs are in " + home.log(""))
        .ignoreExceptionsMatching(StandaloneFlink::isNotUpYet)
        .until(
            () -> {
              requireAlive(jobManagers.getLast());
              requireAlive(taskManager);
              return rest.taskManagerIds().contains(id);
            });
  }

  /**
   * Sends SIGKILL to the JobManager, starts another, and waits until that has recovered the jobs.
   */
  public void replaceJobManager(String... jobIds) throws IOException {
    jobManagers.getLast().kill();
    startJobManager();
    Waits.patiently()
        .alias(List.of(jobIds) + " to be recovered; logs are in " + home.log(""))
        .ignoreExceptionsMatching(StandaloneFlink::isNotUpYet)
        .until(
            () -> {
              requireAlive(jobManagers.getLast());
              return Stream.of(jobIds).map(rest::state).noneMatch("INITIALIZING"::equals);
            });
  }

  /** Sends SIGKILL to the oldest running TaskManager and waits until it is gone. */
  public synchronized void killTaskManager() {
    children.stream()
        .filter(child -> child.name.startsWith("taskmanager") && child.process.isAlive())
        .findFirst()
        .orElseThrow(() -> new IllegalStateException("No TaskManager is running"))
        .kill();
  }

  /** The same for one of {@link FlinkRest#taskManagersOf}. Returns false if it was gone already. */
  public synchronized boolean killTaskManager(String id) {
    Optional<Child> running =
        children.stream()
            .filter(child -> child.name.equals(id) && child.process.isAlive())
            .findAny();
    running.ifPresent(Child::kill);
    return running.isPresent();
  }

  /**
   * Fails one running task of a job with an exception, as soon as it has one.
   *
   * @param choice any number that is not negative; picks the task
   */
  public void failTask(String jobId, int choice) throws IOException {
    Path order = TaskBreaker.order(home.dir, jobId, choice);
    rest.await(jobId, "a task to fail", () -> !Files.exists(order));
  }

  /** Runs {@code flink run -m ADDRESS args}. Pass {@code -d} for a job that does not end. */
  public CommandResult flinkRun(List<String> args) throws IOException, InterruptedException {
    Child cli = spawn("cli-" + commands.incrementAndGet(), concat(cliRun(), args));
    try {
      if (!cli.process.waitFor(Waits.TIMEOUT.toSeconds(), TimeUnit.SECONDS)) {
        throw new IllegalStateException("flink run did not end; see " + home.log(cli.name + ".*"));
      }
      return new CommandResult(cli.process.exitValue(), output(cli, ".out"), output(cli, ".err"));
    } finally {
      cli.kill();
    }
  }

  /** Kills every child process and waits until they are gone. */
  @Override
  public synchronized void close() {
    closed = true;
    children.forEach(Child::kill);
  }

  private void startJobManager() throws IOException {
    String name = jobManagers.isEmpty() ? "jobmanager" : "jobmanager-" + (jobManagers.size() + 1);
    jobManagers.add(spawn(name, List.of(JOB_MANAGER, "--configDir", home.dir.toString())));
  }

  private void startZooKeeper(String address) throws IOException {
    Path settings =
        Files.write(
            home.dir.resolve("zoo.cfg"),
            List.of(
                "clientPortAddress=" + Loopback.HOST,
                "clientPort=" + address.substring(address.indexOf(':') + 1),
                "dataDir=" + home.dir.resolve("zookeeper"),
                "tickTime=500",
                "admin.enableServer=false"));
    spawn("zookeeper", List.of(ZOOKEEPER, settings.toString()));
  }

  private static boolean isNotUpYet(Throwable failure) {
    return failure instanceof UncheckedIOException || failure instanceof FlinkRestException;
  }

  private List<String> cliRun() {
    return List.of(CLI, "run", "-m", home.restAddress);
  }

  private synchronized Child spawn(String name, List<String> mainAndArgs) throws IOException {
    if (closed) {
      throw new IllegalStateException("The cluster is closed");
    }
    ProcessBuilder builder =
        new ProcessBuilder(concat(concat(home.java(name), List.of(TETHER)), mainAndArgs))
            .redirectOutput(home.log(name + ".out").toFile())
            .redirectError(home.log(name + ".err").toFile());
    // Another installation's plugins and settings must not leak in.
    builder.environment().keySet().removeIf(variable -> variable.startsWith("FLINK_"));
    builder.environment().put("FLINK_CONF_DIR", home.dir.toString());
    Child child = new Child(name, builder.start());
    children.add(child);
    return child;
  }

  private void requireAlive(Child child) throws IOException {
    if (!child.process.isAlive()) {
      throw new IllegalStateException(
          "Flink's %s exited with code %d; see %s%n%s"
              .formatted(
                  child.name,
                  child.process.exitValue(),
                  home.log(child.name + ".log"),
                  output(child, ".err")));
    }
  }

  private String output(Child child, String suffix) throws IOException {
    return Files.readString(home.log(child.name + suffix));
  }

  private static List<String> concat(List<String> first, List<String> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
