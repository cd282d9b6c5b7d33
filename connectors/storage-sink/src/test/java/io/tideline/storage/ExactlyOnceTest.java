package io.tideline.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.core.Decoding;
import io.tideline.core.Remedies;
import io.tideline.core.RunListener;
import io.tideline.core.delivery.ChangeBatch;
import io.tideline.core.destination.Feed;
import io.tideline.core.destination.SinkConfig;
import io.tideline.core.destination.Upstream;
import io.tideline.storage.config.StorageSettings;
import io.tideline.storage.publish.PrivateFiles;
import io.tideline.storage.publish.Publisher;
import io.tideline.storage.stage.Stager;
import io.tideline.storage.store.Store;
import io.tideline.storage.store.Workers;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Writers and the publisher, driven as Flink drives them, against a store that fails. */
class ExactlyOnceTest {
  private static final int SEEDS = 60;
  private static final int TABLES = 3;
  private static final int LOADED = 3 * TABLES;
  private static final StorageSettings SETTINGS =
      StorageSettings.parse(
          "s3://b?protocol=csv&file-size=1024&worker-count=1&quote=", SinkConfig.EMPTY);

  /**
   * @param next the first batch that it does not hold
   */
  private record Checkpoint(int next, byte @Nullable [] state) {}

  private static final Checkpoint NONE = new Checkpoint(0, null);

  @TempDir Path spool;
  private FlakyStore store = new FlakyStore();
  private final List<ChangeBatch> batches = new ArrayList<>();
  private final Map<String, List<String>> owed = new TreeMap<>();

  /** One attempt of one job. */
  private final class Attempt implements AutoCloseable {
    final Publisher publisher;
    final List<Stager> writers = new ArrayList<>();
    int next;
    long checkpointId;

    Attempt(long epoch, int parallelism, Checkpoint from) throws IOException {
      this("feed", epoch, parallelism, from, SETTINGS);
    }

    Attempt(String id, long epoch, int parallelism, Checkpoint from, StorageSettings settings)
        throws IOException {
      Feed feed =
          new Feed(
              id,
              epoch,
              new Decoding(ZoneOffset.UTC, true, advising(Remedies.class)),
              advising(Upstream.class),
              advising(RunListener.class));
      publisher = new Publisher(store, settings, feed, from.state);
      while (writers.size() < parallelism) {
        writers.add(
            new Stager(
                store,
                settings,
                feed,
                Files.createTempDirectory(spool, "writer"),
                publisher::accept));
      }
      next = from.next;
    }

    /** Like the source, it lets no batch pass the edges of a load within one checkpoint. */
    Checkpoint checkpointAfter(int count) throws IOException, InterruptedException {
      int edge = next < TABLES ? TABLES : next < 2 * TABLES ? 2 * TABLES : batches.size();
      for (int end = Math.min(edge, next + count); next < end; next++) {
        ChangeBatch batch = batches.get(next);
        writers
            .get(Math.floorMod(batch.existing() ? next : batch.name().hashCode(), writers.size()))
            .accept(batch);
      }
      for (Stager writer : writers) {
        writer.flush();
      }
      publisher.onBarrier(LocalDate.ofEpochDay(20_000 + next / 20));
      return new Checkpoint(next, publisher.snapshot(++checkpointId));
    }

    void complete() throws IOException, InterruptedException {
      publisher.onComplete(checkpointId);
    }

    Checkpoint runTo(int end) throws IOException, InterruptedException {
      Checkpoint last;
      do {
        last = checkpointAfter(Math.min(5, end - next));
        complete();
      } while (next < end);
      return last;
    }

    @Override
    public void close() {
      writers.forEach(Stager::close);
      publisher.close();
    }
  }

  @Test
  void eachRowIsInOneFileThroughOutagesLostAnswersAndRescaling() throws Exception {
    int failures = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
      Random random = new Random(seed);
      prepare(random);
      Checkpoint completed = NONE;
      long epoch = 1;
      while (true) {
        epoch += random.nextInt(3) == 0 ? 1 : 0;
        store.failAfter(random.nextInt(400));
        try (Attempt attempt = new Attempt(epoch, 1 + random.nextInt(3), completed)) {
          do {
            Checkpoint taken = attempt.checkpointAfter(random.nextInt(8));
            // Some checkpoints fail, and some complete without notice.
            int luck = attempt.next <= LOADED ? 1 + random.nextInt(5) : random.nextInt(6);
            completed = luck == 0 ? completed : taken;
            if (luck > 1) {
              attempt.complete();
            }
          } while (attempt.next < batches.size());
          completed = attempt.checkpointAfter(0);
          attempt.complete();
          break;
        } catch (IOException e) {
          failures++;
        }
      }
      assertEachRowOnce("seed " + seed);
    }
    assertThat(failures).isGreaterThan(SEEDS);
  }

  @Test
  void aNewerJobLeavesOutWhatALeftoverOneHasPublishedAndEndsIt() throws Exception {
    for (int seed = 0; seed < SEEDS; seed++) {
      Random random = new Random(seed);
      prepare(random);
      try (Attempt older = new Attempt(1, 2, NONE)) {
        Checkpoint savepoint = older.runTo(1 + random.nextInt(LOADED + 10));
        older.runTo(LOADED + 15);
        older.checkpointAfter(5);
        store.failAfter(random.nextInt(40));
        try {
          older.complete();
        } catch (IOException halfDone) {
          // The newer job finishes that checkpoint, or never sees it.
        }
        store.failAfter(-1);
        try (Attempt newer = new Attempt(2, 3, savepoint)) {
          assertThatThrownBy(() -> newer.runTo(batches.size()))
              .hasMessageContaining("restarts once");
        }
        try (Attempt newer = new Attempt(2, 1, savepoint)) {
          newer.runTo(batches.size());
        }
        assertEachRowOnce("seed " + seed);
      }
    }
  }

  @Test
  void anOlderJobCannotPublishACheckpointOnceANewerOneHasBegun() throws Exception {
    prepare(new Random(1));
    try (Attempt older = new Attempt(1, 1, NONE)) {
      Checkpoint last = older.runTo(LOADED + 5);
      older.checkpointAfter(10);
      try (Attempt newer = new Attempt(2, 1, last)) {
        newer.runTo(batches.size());
      }
      assertThatThrownBy(older::complete)
          .isInstanceOf(SuppressRestartsException.class)
          .rootCause()
          .hasMessageContaining("A newer job");
    }
    assertEachRowOnce("");
  }

  @Test
  void aLoaderMayDeleteWhatIsPublished() throws Exception {
    prepare(new Random(1));
    Checkpoint paused;
    try (Attempt first = new Attempt(1, 1, NONE)) {
      paused = first.runTo(LOADED + 10);
    }
    store.files.keySet().removeIf(path -> path.endsWith(".csv"));
    try (Attempt resumed = new Attempt(2, 1, paused)) {
      resumed.runTo(batches.size());
    }
    assertEachRowOnce("");
  }

  @Test
  void aLostStagedFileEndsTheFeedAtEveryRestore() throws Exception {
    prepare(new Random(1));
    Checkpoint completed;
    try (Attempt first = new Attempt(1, 1, NONE)) {
      first.runTo(LOADED);
      completed = first.checkpointAfter(10);
    }
    store.files.keySet().removeIf(path -> path.startsWith(".tideline/staged/"));
    for (long epoch = 2; epoch < 4; epoch++) {
      try (Attempt resumed = new Attempt(epoch, 1, completed)) {
        assertThatThrownBy(() -> resumed.runTo(batches.size()))
            .isInstanceOf(SuppressRestartsException.class)
            .rootCause()
            .hasMessageContaining("are gone");
      }
    }
  }

  @Test
  void aPrefixTakesASecondFeedOnlyOnceTheFirstIsRemoved() throws Exception {
    prepare(new Random(1));
    try (Attempt first = new Attempt(1, 1, NONE)) {
      first.runTo(LOADED);
    }
    try (Attempt other = new Attempt("other", 2, 1, NONE, SETTINGS)) {
      assertThatThrownBy(() -> other.runTo(LOADED))
          .rootCause()
          .hasMessageContaining("belongs to the feed feed");
    }
    int files = store.published.size();
    try (Workers workers = new Workers(1)) {
      assertThat(PrivateFiles.remove(store, workers, "other")).isFalse();
      assertThat(PrivateFiles.remove(store, workers, "feed")).isTrue();
    }
    assertThat(store.list(Store.PRIVATE)).isEmpty();
    try (Attempt other = new Attempt("other", 2, 1, NONE, SETTINGS)) {
      other.runTo(LOADED);
    }
    assertThat(store.published).hasSize(2 * files);
  }

  @Test
  void aTablesIdCanBeItsPathAndBackslashesItsQuotes() throws Exception {
    StorageSettings settings =
        StorageSettings.parse(
            "s3://b?protocol=csv&use-table-id-as-path=true&date-separator=year&file-index-digit=6&quote=&delimiter=|@",
            SinkConfig.EMPTY);
    batches.add(Batches.inserts("t|", Batches.START, List.of("a|@\r\n\\N")));
    try (Attempt attempt = new Attempt("feed", 1, 1, NONE, settings)) {
      attempt.runTo(1);
    }
    long version = Batches.START - 1;
    assertThat(store.list("1/meta")).singleElement().asString().startsWith("schema_" + version);
    assertThat(store.published.get("1/" + version + "/2024/CDC000001.csv"))
        .asString(UTF_8)
        .isEqualTo("I|@t\\||@db|@0|@a\\|\\@\\r\\n\\\\N\r\n");
  }

  @Test
  void aThousandBusyTablesWaitOnDiskAndGetOneFileEach() throws Exception {
    int tables = 1000;
    List<String> notes = List.of("x".repeat(10_000));
    long taken = 0;
    try (Attempt attempt =
        new Attempt(
            "feed", 1, 1, NONE, StorageSettings.parse("s3://b?protocol=csv", SinkConfig.EMPTY))) {
      for (int round = 1; round <= 5; round++) {
        for (int table = 0; table < tables; table++) {
          attempt
              .writers
              .get(0)
              .accept(Batches.inserts("t" + table, Batches.START + 2L * round, notes));
          taken += notes.get(0).length();
        }
        assertThat(taken - spooledBytes()).isLessThan(16 << 20);
      }
      attempt.runTo(0);
    }
    assertThat(spooledBytes()).isZero();
    assertThat(store.published.values())
        .hasSize(tables)
        .allMatch(file -> new String(file, UTF_8).lines().count() == 5);
  }

  private long spooledBytes() throws IOException {
    try (Stream<Path> files = Files.walk(spool)) {
      return files.filter(Files::isRegularFile).mapToLong(file -> file.toFile().length()).sum();
    }
  }

  private void prepare(Random random) {
    store = new FlakyStore();
    batches.clear();
    owed.clear();
    List<String> tables = IntStream.range(0, TABLES).mapToObj(table -> "t" + table).toList();
    tables.forEach(table -> batches.add(Batches.opening(table)));
    tables.forEach(table -> addRows(table, Batches.START, random));
    tables.forEach(table -> batches.add(Batches.loaded(table)));
    for (long ts = Batches.START + 2; batches.size() < 50; ts += 2) {
      String table = tables.get(random.nextInt(TABLES));
      if (random.nextInt(8) == 0) {
        batches.add(Batches.alter(table, ts));
        Objects.requireNonNull(owed.get(table)).add("ALTER " + ts);
      } else {
        addRows(table, ts, random);
      }
    }
  }

  private void addRows(String table, long ts, Random random) {
    List<String> notes =
        IntStream.rangeClosed(0, random.nextInt(30))
            .mapToObj(row -> ts + "-" + row + "-".repeat(40))
            .toList();
    batches.add(Batches.inserts(table, ts, notes));
    owed.computeIfAbsent(table, unused -> new ArrayList<>()).addAll(notes);
  }

  /** Reads as a loader does: by version, the schema file and then the files up to each index. */
  private void assertEachRowOnce(String seed) {
    Map<String, List<String>> found = new TreeMap<>();
    Matcher schema = Pattern.compile("db/(\\w+)/meta/schema_(\\d+)_.*").matcher("");
    int read = 0;
    for (Map.Entry<String, byte[]> file : store.files.entrySet()) {
      if (!schema.reset(file.getKey()).matches()) {
        continue;
      }
      List<String> events = found.computeIfAbsent(schema.group(1), table -> new ArrayList<>());
      Pattern.compile("ALTER \\d+")
          .matcher(new String(file.getValue(), UTF_8))
          .results()
          .forEach(query -> events.add(query.group()));
      String version = "db/%s/%s/".formatted(schema.group(1), schema.group(2));
      for (Map.Entry<String, byte[]> index :
          store.files.subMap(version, version + "~").entrySet()) {
        long last =
            index.getKey().endsWith(".index")
                ? Long.parseLong(new String(index.getValue(), UTF_8).replaceAll("\\D", ""))
                : 0;
        for (long number = 1; number <= last; number++, read++) {
          String path = index.getKey().replace("meta/CDC.index", "CDC%020d.csv".formatted(number));
          new String(Objects.requireNonNull(store.published.get(path), path), UTF_8)
              .lines()
              .forEach(line -> events.add(line.substring(line.lastIndexOf(',') + 1)));
        }
      }
    }
    assertThat(found).as(seed).isEqualTo(owed);
    assertThat(store.published).as(seed).hasSize(read);
  }

  /** Stands in for what only the wording of errors needs. */
  private static <T> T advising(Class<T> type) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> "Advice."));
  }
}
