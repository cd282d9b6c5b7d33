package io.tideline.harness.storage;

import io.tideline.harness.destination.FeedTarget;
import io.tideline.harness.disk.Repeater;
import io.tideline.harness.disk.TreeWatcher;
import io.tideline.harness.disk.Volume;
import io.tideline.harness.validate.FileCheck;
import io.tideline.harness.validate.Message;
import io.tideline.harness.validate.Requested;
import io.tideline.harness.validate.Scope;
import io.tideline.harness.validate.SlicedLedger;
import io.tideline.harness.validate.TableContents;
import io.tideline.harness.validate.Verdict;
import io.tideline.ledger.Ledger;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** One feed's directory, which a loader follows from the moment this is created. Thread-safe. */
public final class FilesTarget implements FeedTarget {
  private static final long PAUSE_MILLIS = 250;

  private final String id;
  private final Path mounted;
  private final FileFormat format;
  private final String parameters;
  private final String config;
  private final Loader loader;
  private final Set<String> writtenInPlace = ConcurrentHashMap.newKeySet();
  private final TreeWatcher watcher;
  private final Set<Long> announced = new HashSet<>();
  private final Repeater rounds;
  private long slices;

  /**
   * @param parameters more of the sink URI, each after an ampersand
   * @param config more lines for {@link #config}
   */
  FilesTarget(Volume volume, String id, FileFormat format, String parameters, String config)
      throws IOException {
    this.id = id;
    this.format = format;
    this.parameters = parameters;
    this.config = config;
    mounted = volume.mount().resolve(id);
    Path root = Files.createDirectory(volume.contents().resolve(id));
    loader = new Loader(root, format);
    watcher =
        new TreeWatcher(
            root,
            new TreeWatcher.Listener() {
              @Override
              public void written(Path file) {
                String path = root.relativize(file).toString();
                if (Loader.isInLayout(path)) {
                  writtenInPlace.add(path);
                }
              }
            });
    rounds = new Repeater(PAUSE_MILLIS, this::load);
  }

  @Override
  public String feedId() {
    return id;
  }

  @Override
  public String sinkUri() {
    return "file://" + directory().toUri().getRawPath() + "?" + format.parameters() + parameters;
  }

  @Override
  public String config() {
    return format.config() + config;
  }

  @Override
  public String databasePrefix() {
    return "";
  }

  /** As the feed reaches it. */
  public Path directory() {
    return mounted;
  }

  /** The {@code checkpoint-ts} of the {@code metadata} that was last loaded. */
  @Override
  public synchronized OptionalLong announced() {
    try {
      rounds.rethrow();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return OptionalLong.of(loader.checkpointTs());
  }

  /** Loads what is new, without waiting for the next round. */
  public synchronized void load() throws IOException {
    loader.round();
    announced.add(loader.checkpointTs());
  }

  /** The DDL and rows that are there now. A row has its file's path for its raw text. */
  public synchronized List<Message> messages() throws IOException {
    load();
    return loader.messages(version -> version);
  }

  /** The files are their own history, so the tables add nothing. */
  @Override
  public synchronized Verdict judge(Ledger ledger, Scope scope, List<TableContents> tables)
      throws IOException {
    rounds.rethrow();
    watcher.catchUp();
    FileCheck check = new FileCheck(ledger);
    writtenInPlace.forEach(path -> check.malformed(path + " was written while it was visible"));
    loader.report(check);
    return check.verdict(scope, loader.messages(check::commitTsOf), format.oldValues());
  }

  @Override
  public synchronized Verdict judgeSliced(
      Ledger ledger, Scope scope, Requested requested, List<TableContents> tables)
      throws IOException {
    List<Message> messages = messages();
    announced.add(scope.endTs());
    SlicedLedger sliced = new SlicedLedger(ledger, scope, requested, messages, announced);
    slices = sliced.slices();
    return sliced.with(judge(sliced.owed(), scope, tables));
  }

  @Override
  public synchronized Map<String, Long> seen() {
    return Map.of(
        "slices",
        slices,
        "files",
        loader.fileCount(),
        "metadata-checks",
        loader.checkpoints(),
        format.csv() ? "csv-feeds" : "canal-json-feeds",
        1L);
  }

  @Override
  public List<String> history() throws IOException {
    return messages().stream()
        .map(
            m ->
                "%s %s %s %s"
                    .formatted(
                        m.raw(),
                        m.commitTs(),
                        m.type(),
                        m.kind() == Message.Kind.DDL ? m.sql() : m.before() + " " + m.after()))
        .toList();
  }

  /** Its hidden files. */
  @Override
  public synchronized List<String> bookkeeping() {
    return loader.hiddenFiles();
  }

  @Override
  public void close() throws IOException {
    rounds.close();
    watcher.close();
  }
}
