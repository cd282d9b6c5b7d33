package io.tideline.job.journal;

import io.tideline.core.RunListener;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.apache.flink.core.fs.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Where a job records its own end, since Flink forgets ended jobs.
 *
 * @param directory null for a job that has no record
 */
public record RunJournal(@Nullable String directory) implements RunListener {
  public static final RunJournal NONE = new RunJournal(null);

  private static final Logger LOG = LoggerFactory.getLogger(RunJournal.class);
  private static final String VERSION = "1";

  public enum Kind {
    /** The job was admitted, and has completed a checkpoint. The text is the checkpoint ts. */
    CHECKPOINTED,
    /** The tasks ended, for whatever reason. The text is the checkpoint ts. */
    CLOSED,
    /** The target is reached. The text is the checkpoint ts. */
    FINISHED,
    /** Written by the command line. The text is the savepoint, or empty. */
    STOPPED,
    /** The text is the cause. */
    FAILED
  }

  /** Stored as four lines, the first being the version and the last running to the end. */
  public record Note(Kind kind, Instant at, String text) {}

  public void write(Kind kind, String text) {
    if (directory == null) {
      return;
    }
    try {
      StoredFiles.create(
          new Path(directory, "note-" + UUID.randomUUID()),
          String.join("\n", VERSION, kind.name(), Instant.now().toString(), text));
    } catch (IOException e) {
      throw new UncheckedIOException(
          "The feed's record at " + directory + " cannot be written.", e);
    }
  }

  /** For a job that is ending anyway, whose own cause must not be hidden. */
  public void tryWrite(Kind kind, String text) {
    try {
      write(kind, text);
    } catch (RuntimeException e) {
      LOG.warn("The job's end could not be recorded.", e);
    }
  }

  @Override
  public void onFailed(String cause) {
    tryWrite(Kind.FAILED, cause);
  }

  @Override
  public void onSourceFinished(List<String> begunTables) throws IOException {
    try {
      BegunTables.AT_END.write(this, begunTables);
    } catch (IOException e) {
      throw new IOException("The feed's record at " + directory + " cannot be written.", e);
    }
  }

  @Override
  public List<String> begunTables() throws IOException {
    return Objects.requireNonNullElse(BegunTables.AT_START.read(this), List.of());
  }

  public boolean has(Kind kind) throws IOException {
    return read().stream().anyMatch(note -> note.kind == kind);
  }

  /** Oldest first. */
  public List<Note> read() throws IOException {
    List<Note> notes = new ArrayList<>();
    for (Path file : directory == null ? List.<Path>of() : StoredFiles.list(new Path(directory))) {
      if (file.getName().startsWith("note-")) {
        notes.add(parse(file));
      }
    }
    notes.sort(Comparator.comparing(Note::at));
    return notes;
  }

  private static Note parse(Path file) throws IOException {
    String[] lines = StoredFiles.read(file).split("\n", 4);
    if (lines.length < 4 || !lines[0].equals(VERSION)) {
      throw damaged(file);
    }
    try {
      Note note = new Note(Kind.valueOf(lines[1]), Instant.parse(lines[2]), lines[3]);
      if (note.kind != Kind.STOPPED && note.kind != Kind.FAILED && Long.parseLong(note.text) < 0) {
        throw damaged(file);
      }
      return note;
    } catch (IllegalArgumentException | DateTimeException e) {
      throw damaged(file);
    }
  }

  static IOException damaged(Path file) {
    return new IOException(
        file
            + " is damaged, or from a newer Tideline; put it back from a backup, or end the feed with tideline remove");
  }
}
