package io.tideline.job.cli.records;

import io.tideline.job.cli.flink.Causes;
import io.tideline.job.cli.terminal.StoredFileException;
import io.tideline.job.journal.RunJournal;
import io.tideline.job.journal.StoredFiles;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.core.fs.Path;
import org.jspecify.annotations.Nullable;

/** What one run leaves behind: its journal, its checkpoints, and the savepoint that paused it. */
public record RunFiles(Path directory, String jobId) {
  private static final int METADATA_MAGIC = 0x4960672d;
  private static final long INCOMPLETE = -1;
  private static final String REACHED = "reached-";

  public RunJournal journal() {
    return new RunJournal(directory.toString());
  }

  public String checkpoints() {
    return new Path(directory, "checkpoints").toString();
  }

  public String savepoints() {
    return new Path(directory, "savepoints").toString();
  }

  /** Whether the job itself said so. Flink deletes checkpoints when its own tools stop a job. */
  public boolean hadCheckpoints() throws IOException {
    return journal().has(RunJournal.Kind.CHECKPOINTED)
        || (journal().has(RunJournal.Kind.CLOSED) && newestState() != null);
  }

  /** Returns the highest checkpoint ts that any command has seen, and remembers it if it can. */
  public long reach(long ts) throws IOException {
    List<Path> marks =
        StoredFiles.list(directory).stream()
            .filter(file -> file.getName().matches(REACHED + "\\d{1,18}"))
            .toList();
    long highest =
        marks.stream()
            .mapToLong(mark -> Long.parseLong(mark.getName().substring(REACHED.length())))
            .max()
            .orElse(0);
    if (ts <= highest) {
      return highest;
    }
    try {
      StoredFiles.create(new Path(directory, REACHED + ts), "");
      for (Path mark : marks) {
        StoredFiles.delete(mark);
      }
    } catch (IOException e) {
      // Someone who may only read the records can still query.
    }
    return ts;
  }

  /** The highest id wins: a stop that failed can leave a savepoint whose rows are committed. */
  public @Nullable String newestState() throws IOException {
    List<Path> candidates = new ArrayList<>(StoredFiles.list(new Path(checkpoints(), jobId)));
    candidates.addAll(StoredFiles.list(new Path(savepoints())));
    String newest = null;
    long highest = INCOMPLETE;
    for (Path candidate : candidates) {
      long id = idOf(candidate.toString());
      if (id > highest) {
        highest = id;
        newest = candidate.toString();
      }
    }
    return newest;
  }

  /** The id at the head of a checkpoint's or savepoint's metadata; negative if it has none. */
  private static long idOf(String state) throws IOException {
    Path metadata = new Path(state, "_metadata");
    try (DataInputStream in = new DataInputStream(metadata.getFileSystem().open(metadata))) {
      if (in.readInt() != METADATA_MAGIC) {
        throw unreadable(metadata);
      }
      in.skipNBytes(Integer.BYTES);
      return in.readLong();
    } catch (FileNotFoundException | EOFException e) {
      if (metadata.getFileSystem().exists(metadata)) {
        // Passing over it would go back to an older state, and repeat rows.
        throw unreadable(metadata);
      }
      return INCOMPLETE;
    } catch (IOException e) {
      // Presto's S3 file system reports an absent file like any other failure.
      if (metadata.getFileSystem().exists(metadata)) {
        throw e;
      }
      return INCOMPLETE;
    }
  }

  private static IOException unreadable(Path metadata) {
    return new StoredFileException(Causes.unreadableState(metadata.toString()));
  }
}
