package io.tideline.job.cli.records;

import io.tideline.job.cli.terminal.Exit;
import io.tideline.job.journal.RunJournal;
import io.tideline.job.journal.StoredFiles;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.core.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * The directory of all feeds. A record is replaced by writing the next revision beside it, so that
 * one is whole at every moment, and a command that read an older one is turned away.
 */
public final class RecordStore {
  /** A feed that is made anew counts from one again, so the number alone tells too little. */
  private record Revision(long number, String text) {}

  private static final Revision NONE = new Revision(0, "");

  private final Path root;
  private final Guard guard;
  private final Map<String, Revision> seen = new HashMap<>();

  /** Keeps other commands from a feed's record, which no file system here can do by itself. */
  public interface Guard {
    void run(FeedRecord record, Work work) throws IOException;
  }

  public interface Work {
    void run() throws IOException;
  }

  public RecordStore(String uri, Guard guard) throws IOException {
    this.guard = guard;
    Path given = new Path(uri);
    root = given.makeQualified(given.getFileSystem());
  }

  public String location() {
    return root.toString();
  }

  public List<String> ids() throws IOException {
    List<String> ids = new ArrayList<>();
    for (Path child : StoredFiles.list(root)) {
      if (!revisions(child.getName()).isEmpty()) {
        ids.add(child.getName());
      }
    }
    return ids;
  }

  public @Nullable FeedRecord read(String id) throws IOException {
    Revision newest = newest(id);
    seen.put(id, newest);
    return newest.number == 0 ? null : RecordFile.parse(file(id, newest.number), newest.text);
  }

  public FeedRecord write(FeedRecord record) throws IOException {
    return write(record, () -> {});
  }

  /**
   * @param first runs only if no other command has changed the record, and before any can
   */
  public FeedRecord write(FeedRecord record, Work first) throws IOException {
    String id = record.id();
    guard.run(
        record,
        () -> {
          List<Path> older = revisions(id);
          Revision next = new Revision(requireUnchanged(id).number + 1, RecordFile.textOf(record));
          first.run();
          StoredFiles.create(file(id, next.number), next.text);
          seen.put(id, next);
          for (Path revision : older) {
            StoredFiles.delete(revision);
          }
        });
    return record;
  }

  /** Deletes the record as this command last saw it, and no other. */
  public void withdraw(String id) throws IOException {
    requireUnchanged(id);
    delete(id);
  }

  /** Leaves the savepoints that were asked for. The record goes last, its oldest revision first. */
  public void delete(String id) throws IOException {
    StoredFiles.delete(runs(id));
    for (Path revision : revisions(id)) {
      StoredFiles.delete(revision);
    }
    seen.remove(id);
    deleteIfEmpty(directory(id));
  }

  /** For a run that no record names. */
  public void deleteRun(String id, Run run) throws IOException {
    StoredFiles.delete(filesOf(id, run).directory());
    if (revisions(id).isEmpty()) {
      deleteIfEmpty(runs(id));
      deleteIfEmpty(directory(id));
    }
  }

  /** Deletes the checkpoints and savepoints of the runs before this one. */
  public void deleteRunsBefore(String id, Run kept) throws IOException {
    for (Path run : StoredFiles.list(runs(id))) {
      if (run.getName().matches("\\d{1,18}") && Long.parseLong(run.getName()) < kept.epoch()) {
        StoredFiles.delete(run);
      }
    }
  }

  public RunFiles filesOf(String id, Run run) {
    return new RunFiles(new Path(runs(id), Long.toString(run.epoch())), run.jobId());
  }

  public RunJournal journalOf(FeedRecord record) {
    return filesOf(record.id(), record.run()).journal();
  }

  public String keptSavepoints(String id) {
    return new Path(directory(id), "savepoints").toString();
  }

  private Path directory(String id) {
    return new Path(root, id);
  }

  private Path runs(String id) {
    return new Path(directory(id), "runs");
  }

  private List<Path> revisions(String id) throws IOException {
    return StoredFiles.list(directory(id)).stream()
        .filter(file -> file.getName().matches("feed-\\d{1,18}\\.json"))
        .sorted(Comparator.comparingLong(RecordStore::revisionOf))
        .toList();
  }

  private Path file(String id, long revision) {
    return new Path(directory(id), "feed-" + revision + ".json");
  }

  private Revision newest(String id) throws IOException {
    List<Path> revisions = revisions(id);
    if (revisions.isEmpty()) {
      return NONE;
    }
    Path file = revisions.get(revisions.size() - 1);
    try {
      return new Revision(revisionOf(file), StoredFiles.read(file));
    } catch (FileNotFoundException e) {
      if (revisions(id).contains(file)) {
        throw e;
      }
      // Another command has just replaced it.
      return newest(id);
    }
  }

  private Revision requireUnchanged(String id) throws IOException {
    Revision newest = newest(id);
    if (!newest.equals(seen.getOrDefault(id, NONE))) {
      throw Exit.REFUSED.because(
          "Feed %s was changed by another command while this one ran. See tideline query."
              .formatted(id));
    }
    return newest;
  }

  private static void deleteIfEmpty(Path directory) throws IOException {
    if (StoredFiles.list(directory).isEmpty()) {
      StoredFiles.delete(directory);
    }
  }

  private static long revisionOf(Path file) {
    return Long.parseLong(file.getName().replaceAll("\\D", ""));
  }
}
