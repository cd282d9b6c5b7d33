package io.tideline.job.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.flink.core.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * The tables whose existing rows a feed no longer owes, in a file beside a run's journal. Flink
 * keeps no checkpoint of a finished job, so this is how a feed that goes on from its end tells
 * added tables from the others. Stored as lines: the version, then one URL-encoded name each.
 */
public enum BegunTables {
  /** Written by a job as it finishes. */
  AT_END("tables-at-end"),
  /** Written by {@code resume}, for a job that starts without state. */
  AT_START("tables-at-start");

  private static final String VERSION = "1";

  private final String fileName;

  BegunTables(String fileName) {
    this.fileName = fileName;
  }

  /** The first list stays: a job that restarts as it ends may have lost sight of some tables. */
  public void write(RunJournal run, List<String> names) throws IOException {
    Path file = fileOf(run);
    if (file != null && !file.getFileSystem().exists(file)) {
      StoredFiles.create(
          file,
          names.stream()
              .map(name -> URLEncoder.encode(name, UTF_8) + "\n")
              .collect(Collectors.joining("", VERSION + "\n", "")));
    }
  }

  /** Null if the run has no such list. */
  public @Nullable List<String> read(RunJournal run) throws IOException {
    Path file = fileOf(run);
    if (file == null || !file.getFileSystem().exists(file)) {
      return null;
    }
    String text = StoredFiles.read(file);
    if (!text.startsWith(VERSION + "\n") || !text.endsWith("\n")) {
      throw RunJournal.damaged(file);
    }
    try {
      return text.lines().skip(1).map(name -> URLDecoder.decode(name, UTF_8)).toList();
    } catch (IllegalArgumentException e) {
      throw RunJournal.damaged(file);
    }
  }

  private @Nullable Path fileOf(RunJournal run) {
    String directory = run.directory();
    return directory == null ? null : new Path(directory, fileName);
  }
}
