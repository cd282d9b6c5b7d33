package io.tideline.storage.publish;

import io.tideline.codec.schema.Names;
import io.tideline.core.destination.Feed;
import io.tideline.state.Position;
import io.tideline.storage.layout.Layout;
import io.tideline.storage.store.Store;
import io.tideline.storage.store.Workers;
import io.tideline.tikv.Tso;
import java.io.IOException;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** Gives pieces their versions, dates and numbers, and so turns them into steps. */
final class Planner {
  /** A restore tells how far the files have come only within so many runs. */
  private static final int RUNS_KEPT = 256;

  /** How long a name without a table is remembered, for a restore of an older savepoint. */
  private static final Duration DROPPED_KEPT = Duration.ofDays(7);

  private final Store store;
  private final Layout layout;
  private final Feed feed;
  private final String run = UUID.randomUUID().toString();
  private final List<Manifest.Run> earlierRuns;
  private final Map<String, NameState> names;
  private final List<Step> pending = new ArrayList<>();

  /** By name, the last number in each of its directories that can get more files. */
  private final Map<String, Map<String, Long>> numbers = new HashMap<>();

  private long serial;
  private long round;
  private LocalDate date;

  /**
   * @param start has no step pending
   */
  Planner(Store store, Layout layout, Feed feed, Manifest start) {
    this.store = store;
    this.layout = layout;
    this.feed = feed;
    List<Manifest.Run> runs = start.history();
    earlierRuns = runs.subList(Math.max(0, runs.size() - RUNS_KEPT), runs.size());
    names = new TreeMap<>(start.names());
    serial = start.steps();
    date = LocalDate.ofEpochDay(start.day());
  }

  /** Whether an earlier job has published some of a piece. */
  boolean repeats(Piece piece) {
    if (piece instanceof Piece.Rows rows) {
      NameState state = stateOf(rows.name());
      return state.ahead() && Replays.covers(state.position(), rows.first(), rows.existing());
    }
    return piece instanceof Piece.Schema schema
        && schema.isChange()
        && stateOf(schema.name()).ahead()
        && Replays.covers(
            stateOf(schema.name()).position(), Position.afterRowsAt(schema.commitTs()), false);
  }

  /**
   * Plans the pieces of one checkpoint. A loader reads by date, so a clock that goes back is
   * ignored.
   */
  void plan(List<Piece> pieces, LocalDate today, Workers workers)
      throws IOException, InterruptedException {
    date = today.isAfter(date) ? today : date;
    List<Unnumbered> planned = new ArrayList<>();
    Piece previous = null;
    for (Piece piece : pieces) {
      if (previous == null || previous.getClass() != piece.getClass()) {
        round++;
      }
      previous = piece;
      if (piece instanceof Piece.Rows rows) {
        planRows(rows, planned);
      } else if (piece instanceof Piece.Schema schema) {
        planSchema(schema, planned);
      } else if (piece instanceof Piece.Complete complete) {
        planComplete(complete);
      }
    }
    number(planned, workers);
  }

  Manifest manifest() {
    long newest = names.values().stream().mapToLong(NameState::version).max().orElse(0);
    long forgotten = Tso.minus(newest, DROPPED_KEPT);
    names
        .values()
        .removeIf(
            state ->
                state.fingerprint().isEmpty()
                    && Math.max(state.version(), state.position().commitTs()) < forgotten);
    List<Manifest.Run> history = new ArrayList<>(earlierRuns);
    history.add(new Manifest.Run(run, serial));
    return new Manifest(
        feed.id(),
        feed.epoch(),
        history,
        date.toEpochDay(),
        new TreeMap<>(names),
        List.copyOf(pending));
  }

  void onPublished(long throughSerial) {
    pending.removeIf(step -> step.serial() <= throughSerial);
  }

  /**
   * @param path for a data file, its directory
   */
  private record Unnumbered(String name, long round, String path, String source, long size) {}

  private void planRows(Piece.Rows rows, List<Unnumbered> planned) {
    String table = Names.tableOf(rows.name());
    NameState state = stateOf(table);
    if (state.fingerprint().isEmpty()) {
      throw new IllegalStateException("Rows of " + rows.name() + " came without a schema.");
    }
    String directory =
        layout.dataDirectory(rows.tableDirectory(), state.version(), rows.partitionLevel(), date);
    planned.add(new Unnumbered(table, round, directory, rows.staged(), rows.size()));
    if (!rows.existing()) {
      names.put(rows.name(), stateOf(rows.name()).reaching(rows.last()));
    }
  }

  /**
   * TiCDC's consumer runs one statement for each version of a name, in the order of the versions.
   * So the statements of one commit count up to its ts.
   */
  private void planSchema(Piece.Schema schema, List<Unnumbered> planned) {
    long version = schema.commitTs() - schema.statements().size();
    for (Piece.Draft statement : schema.statements()) {
      round++;
      version = planVersion(statement, version + 1, planned);
      round++;
    }
    Piece.Draft table = schema.table();
    NameState state = stateOf(schema.name());
    if (table == null) {
      names.put(schema.name(), state.withSchema(state.version(), ""));
      numbers.remove(schema.name());
    } else if (!table.fingerprint().equals(state.fingerprint())
        || (schema.startsAnew() && state.version() < Math.max(version, schema.commitTs()))) {
      planVersion(table, Math.max(version, schema.commitTs()), planned);
    }
    if (schema.isChange()) {
      names.put(
          schema.name(), stateOf(schema.name()).reaching(Position.afterRowsAt(schema.commitTs())));
    }
  }

  /** Counts as a step without a file, so that the manifest is stored. */
  private void planComplete(Piece.Complete complete) {
    NameState state = stateOf(complete.name());
    Position reached = Replays.startOf(complete.throughTs());
    if (!state.fingerprint().isEmpty() && reached.isAfter(state.position())) {
      names.put(complete.name(), state.reaching(reached));
      serial++;
    }
  }

  private long planVersion(Piece.Draft draft, long wanted, List<Unnumbered> planned) {
    NameState state = stateOf(draft.name());
    long version = Math.max(wanted, state.version() + 1);
    names.put(draft.name(), state.withSchema(version, draft.fingerprint()));
    String text = draft.file().text(version);
    for (String directory : draft.directories()) {
      planned.add(
          new Unnumbered(
              draft.name(),
              round,
              Layout.schemaFile(directory, version, draft.file().checksum()),
              text,
              Step.SCHEMA));
    }
    return version;
  }

  private void number(List<Unnumbered> planned, Workers workers)
      throws IOException, InterruptedException {
    Map<String, Long> last = new ConcurrentHashMap<>();
    Set<String> seen = new HashSet<>();
    for (Unnumbered file : planned) {
      if (file.size != Step.SCHEMA && seen.add(file.path)) {
        Long known = numbers.getOrDefault(file.name, Map.of()).get(file.path);
        if (known != null) {
          last.put(file.path, known);
        } else {
          workers.start(() -> last.put(file.path, lastNumberIn(file.path)));
        }
      }
    }
    workers.await();
    for (Unnumbered file : planned) {
      String path = file.path;
      if (file.size != Step.SCHEMA) {
        long number = last.merge(file.path, 1L, Long::sum);
        numbers.computeIfAbsent(file.name, name -> new HashMap<>()).put(file.path, number);
        path += "/" + layout.dataFileName(number);
      }
      pending.add(new Step(++serial, file.round, path, file.source, file.size));
    }
    forgetClosedDirectories(planned);
  }

  /** A directory of an earlier version or date gets no more files. */
  private void forgetClosedDirectories(List<Unnumbered> planned) {
    for (String name : planned.stream().map(Unnumbered::name).collect(Collectors.toSet())) {
      NameState state = stateOf(name);
      if (state.fingerprint().isEmpty()) {
        numbers.remove(name);
      } else if (numbers.containsKey(name)) {
        numbers
            .get(name)
            .keySet()
            .removeIf(directory -> !layout.isCurrent(directory, state.version(), date));
      }
    }
  }

  /** The index may lag, if an earlier job or TiCDC ended between a file and its index. */
  private long lastNumberIn(String directory) throws IOException {
    long number = Steps.indexed(store, directory);
    while (store.size(directory + "/" + layout.dataFileName(number + 1)) != Store.ABSENT) {
      number++;
    }
    return number;
  }

  private NameState stateOf(String name) {
    return names.getOrDefault(name, NameState.UNKNOWN);
  }
}
