package io.tideline.harness.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import org.awaitility.core.ConditionTimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A client for any Flink REST address. Refusals are thrown as {@link FlinkRestException}. All
 * answers but the job's state may be as old as the cluster's {@code web.refresh-interval}.
 */
public final class FlinkRest {
  private static final Set<String> TERMINAL = Set.of("FINISHED", "CANCELED", "FAILED");

  public record Checkpoint(long id, String externalPath) {}

  public record CheckpointCost(long bytes, long millis) {}

  private final JsonHttp http;

  public FlinkRest(String url) {
    http = new JsonHttp(url);
  }

  /** Returns the jar's id. */
  public String upload(Path jar) throws IOException {
    String stored = http.upload("/jars/upload", jar).required("filename").asText();
    return stored.substring(stored.lastIndexOf('/') + 1);
  }

  /** Returns the job's id. */
  public String run(
      String jarId,
      List<String> args,
      int parallelism,
      @Nullable String savepointPath,
      Map<String, String> flinkConfiguration) {
    Map<String, Object> body = new HashMap<>();
    body.put("programArgsList", args);
    body.put("parallelism", parallelism);
    body.put("flinkConfiguration", flinkConfiguration);
    if (savepointPath != null) {
      body.put("savepointPath", savepointPath);
    }
    return http.send("POST", "/jars/" + jarId + "/run", body).required("jobid").asText();
  }

  public String state(String jobId) {
    return job(jobId, "/status").required("status").asText();
  }

  public List<String> vertexNames(String jobId) {
    return job(jobId, "").required("vertices").findValuesAsText("name");
  }

  public long failedCheckpoints(String jobId) {
    return job(jobId, "/checkpoints").requiredAt("/counts/failed").asLong();
  }

  /** Savepoints count too. */
  public long completedCheckpoints(String jobId) {
    return job(jobId, "/checkpoints").requiredAt("/counts/completed").asLong();
  }

  /** Never a savepoint. */
  public Optional<Checkpoint> latestCheckpoint(String jobId) {
    return Optional.of(job(jobId, "/checkpoints").at("/latest/completed"))
        .filter(JsonNode::isObject)
        .map(c -> new Checkpoint(c.required("id").asLong(), c.required("external_path").asText()));
  }

  /** Its whole state, and the time from its trigger to its end. */
  public CheckpointCost latestCheckpointCost(String jobId) {
    JsonNode latest = job(jobId, "/checkpoints").at("/latest/completed");
    return new CheckpointCost(
        latest.required("state_size").asLong(), latest.required("end_to_end_duration").asLong());
  }

  /** How often the most restarted subtask has restarted. Flink's own metric would be stale. */
  public int restarts(String jobId) {
    return vertexPaths(jobId).stream()
        .flatMap(vertex -> job(jobId, vertex).required("subtasks").findValues("attempt").stream())
        .mapToInt(JsonNode::asInt)
        .max()
        .orElse(0);
  }

  /** Whether the job has finished, failed or been canceled. */
  public boolean hasEnded(String jobId) {
    return TERMINAL.contains(state(jobId));
  }

  /** Unlike the job's state, which is RUNNING as soon as tasks are being deployed. */
  public boolean allTasksRun(String jobId) {
    JsonNode vertices = job(jobId, "").required("vertices");
    for (JsonNode vertex : vertices) {
      if (vertex.at("/tasks/RUNNING").asInt() != vertex.required("parallelism").asInt()) {
        return false;
      }
    }
    return !vertices.isEmpty();
  }

  /** The ids of the TaskManagers that run its tasks. */
  public List<String> taskManagersOf(String jobId) {
    List<String> ids = new ArrayList<>();
    for (String vertex : vertexPaths(jobId)) {
      for (JsonNode subtask : job(jobId, vertex).required("subtasks")) {
        if (subtask.required("status").asText().equals("RUNNING")) {
          ids.add(subtask.required("taskmanager-id").asText());
        }
      }
    }
    return ids.stream().distinct().sorted().toList();
  }

  public List<String> jobManagerThreads() {
    return http.get("/jobmanager/thread-dump").findValuesAsText("threadName");
  }

  /** The stack traces of the job's recent failures, newest first; empty if it had none. */
  public String exceptionHistory(String jobId) {
    StringJoiner history = new StringJoiner("\n");
    for (JsonNode entry : job(jobId, "/exceptions").requiredAt("/exceptionHistory/entries")) {
      history.add(entry.required("stacktrace").asText());
      entry.path("concurrentExceptions").findValuesAsText("stacktrace").forEach(history::add);
    }
    return history.toString();
  }

  /**
   * The value in each subtask of the metrics whose names end so. Flink fetches metrics only after a
   * request, so the first answer is empty and later ones are as old as the request before: poll.
   */
  public List<String> metric(String jobId, String nameSuffix) {
    List<String> values = new ArrayList<>();
    for (String vertex : vertexPaths(jobId)) {
      for (String id : job(jobId, vertex + "/metrics").findValuesAsText("id")) {
        if (id.endsWith(nameSuffix)) {
          String query = "/metrics?get=" + URLEncoder.encode(id, UTF_8);
          values.addAll(job(jobId, vertex + query).findValuesAsText("value"));
        }
      }
    }
    return values;
  }

  /** Takes a checkpoint now. Returns false if it fails, as it does while tasks restart. */
  public boolean checkpoint(String jobId) {
    JsonNode trigger = http.send("POST", "/jobs/" + jobId + "/checkpoints", Map.of());
    return outcome(jobId, "/checkpoints/" + trigger.required("request-id").asText())
        .hasNonNull("checkpointId");
  }

  /** By id, when each of the latest checkpoints completed. */
  public Map<Long, Instant> checkpointEnds(String jobId) {
    Map<Long, Instant> ends = new HashMap<>();
    for (JsonNode checkpoint : job(jobId, "/checkpoints").required("history")) {
      if (checkpoint.required("status").asText().equals("COMPLETED")) {
        ends.put(
            checkpoint.required("id").asLong(),
            Instant.ofEpochMilli(checkpoint.required("latest_ack_timestamp").asLong()));
      }
    }
    return ends;
  }

  /** Asks the adaptive scheduler for another parallelism, and waits until the job runs at it. */
  public void rescale(String jobId, int parallelism) {
    Map<String, Object> requirements = new HashMap<>();
    for (JsonNode vertex : job(jobId, "").required("vertices")) {
      int most = Math.min(parallelism, vertex.required("maxParallelism").asInt());
      requirements.put(
          vertex.required("id").asText(),
          Map.of("parallelism", Map.of("lowerBound", 1, "upperBound", most)));
    }
    http.send("PUT", "/jobs/" + jobId + "/resource-requirements", requirements);
    awaitParallelism(jobId, parallelism);
  }

  public void awaitParallelism(String jobId, int parallelism) {
    await(
        jobId,
        "parallelism " + parallelism,
        () ->
            job(jobId, "").at("/vertices/0/tasks/RUNNING").asInt() == parallelism
                && allTasksRun(jobId));
  }

  /** Returns the savepoint's path, and leaves the job running. */
  public String savepoint(String jobId, Path dir) {
    return savepoint(
        jobId, "/savepoints", Map.of("target-directory", "file:" + dir.toAbsolutePath()));
  }

  /** Returns the savepoint's path once the job has finished. Does not drain. */
  public String stopWithSavepoint(String jobId, Path dir) {
    String path =
        savepoint(jobId, "/stop", Map.of("targetDirectory", "file:" + dir.toAbsolutePath()));
    awaitState(jobId, "FINISHED");
    return path;
  }

  /** Returns once the job is canceled. */
  public void cancel(String jobId) {
    http.send("PATCH", "/jobs/" + jobId + "?mode=cancel", Map.of());
    awaitState(jobId, "CANCELED");
  }

  public void awaitState(String jobId, String state) {
    await(jobId, "the state " + state, () -> state(jobId).equals(state));
  }

  /** Waits until {@link #completedCheckpoints} is at least {@code total}. */
  public void awaitCheckpoints(String jobId, long total) {
    await(jobId, total + " completed checkpoints", () -> completedCheckpoints(jobId) >= total);
  }

  /**
   * Polls the condition once the job has initialized. Fails with the job's exception history after
   * a generous timeout, or at once if the job ends while the condition does not hold.
   */
  public void await(String jobId, String what, Callable<Boolean> condition) {
    try {
      Waits.patiently()
          .until(
              () -> {
                // Read first, so that the condition sees all that an ended job did.
                String state = state(jobId);
                boolean holds = !state.equals("INITIALIZING") && condition.call();
                if (!holds && TERMINAL.contains(state)) {
                  throw new AssertionError(report("The job ended", jobId, what));
                }
                return holds;
              });
    } catch (ConditionTimeoutException e) {
      throw new AssertionError(report("Timed out", jobId, what), e);
    }
  }

  public List<String> taskManagerIds() {
    return http.get("/taskmanagers").findValuesAsText("id");
  }

  private String report(String problem, String jobId, String what) {
    return "%s while waiting for %s. Job %s is %s. Exception history:%n%s"
        .formatted(problem, what, jobId, state(jobId), exceptionHistory(jobId));
  }

  private String savepoint(String jobId, String endpoint, Map<String, String> body) {
    JsonNode trigger = http.send("POST", "/jobs/" + jobId + endpoint, body);
    JsonNode operation = outcome(jobId, "/savepoints/" + trigger.required("request-id").asText());
    if (!operation.hasNonNull("location")) {
      throw new FlinkRestException(
          "The savepoint failed: %s%nException history:%n%s"
              .formatted(
                  operation.at("/failure-cause/stack-trace").asText(), exceptionHistory(jobId)));
    }
    return operation.required("location").asText();
  }

  /** Not a wait on the job: a stop ends the job before it reports its result. */
  private JsonNode outcome(String jobId, String status) {
    return Waits.patiently()
        .alias(status + " of job " + jobId)
        .until(() -> job(jobId, status).path("operation"), JsonNode::isObject);
  }

  private List<String> vertexPaths(String jobId) {
    return job(jobId, "").required("vertices").findValuesAsText("id").stream()
        .map(id -> "/vertices/" + id)
        .toList();
  }

  private JsonNode job(String jobId, String path) {
    return http.get("/jobs/" + jobId + path);
  }
}
