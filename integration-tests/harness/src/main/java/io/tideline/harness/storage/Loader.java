package io.tideline.harness.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.tideline.harness.disk.Listing;
import io.tideline.harness.validate.FileCheck;
import io.tideline.harness.validate.Message;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/**
 * Follows a feed's files as a loader does, in rounds: {@code metadata}, then the schema files, then
 * the data files that the indexes name. What one round has read is a promise that the files of
 * later rounds must keep. Not thread-safe.
 */
final class Loader {
  private static final String METADATA = "metadata";
  private static final String DIRECTORY =
      "(?<directory>(?<table>[^/]+/[^/]+)/(?<version>\\d+)/(?:(?<partition>\\d+)/)?(?:\\d{4}-\\d\\d(?:-\\d\\d)?/)?)";
  private static final Pattern SCHEMA =
      Pattern.compile(
          "(?<table>[^/]+(?:/[^/]+)?)/meta/schema_(?<version>\\d+)_(?<crc>\\d{10})\\.json");
  private static final Pattern INDEX = Pattern.compile(DIRECTORY + "meta/CDC\\.index");
  private static final Pattern DATA = Pattern.compile(DIRECTORY + "CDC\\d{20}\\.(?:csv|json)");
  private static final Pattern INDEX_TEXT = Pattern.compile("CDC(\\d{20})\\.(?:csv|json)\n");
  private static final Pattern METADATA_TEXT = Pattern.compile("\\{\"checkpoint-ts\":(\\d+)}\n?");
  private static final Pattern HIDDEN = Pattern.compile("(?:^|/)[._]");

  /** One table's schema files and rows, by version. */
  private record Statement(String path, long version, long checkpointTs) {}

  private static final class Table {
    final NavigableMap<Long, SchemaFile> schemas = new TreeMap<>();

    /** By path, which is a loader's order. */
    final Map<Long, NavigableMap<String, List<Message>>> files = new HashMap<>();

    /** The newest version of earlier rounds, below which no file may come. */
    long promised;
  }

  private final Path root;
  private final FileFormat format;
  private final Listing listing;
  private final Map<String, Table> tables = new TreeMap<>();
  private final Map<String, Long> indexes = new HashMap<>();
  private final Map<String, Matcher> indexFiles = new HashMap<>();
  private final Set<String> listed = new HashSet<>();
  private final Map<String, Long> checksums = new HashMap<>();
  private final Set<String> malformed = new LinkedHashSet<>();
  private final Set<String> late = new LinkedHashSet<>();
  private final List<Statement> belowCheckpoint = new ArrayList<>();
  private long checkpointTs;
  private long checkpoints;

  Loader(Path root, FileFormat format) {
    this.root = root;
    this.format = format;
    listing = new Listing(root);
  }

  /** Whether a loader reads the file. */
  static boolean isInLayout(String path) {
    return path.equals(METADATA)
        || Stream.of(SCHEMA, INDEX, DATA).anyMatch(kind -> kind.matcher(path).matches());
  }

  /** Up to which this loader has all rows; zero before the first {@code metadata}. */
  long checkpointTs() {
    return checkpointTs;
  }

  /** How many different ones it has held the files to. */
  long checkpoints() {
    return checkpoints;
  }

  long fileCount() {
    return checksums.size();
  }

  /** The files that loaders skip by their names. */
  List<String> hiddenFiles() {
    return listing.files().stream()
        .filter(path -> !isInLayout(path) && HIDDEN.matcher(path).find())
        .toList();
  }

  void round() throws IOException {
    long announced = readMetadata();
    discover();
    Map<Table, Long> newest = new HashMap<>();
    tables.values().stream()
        .filter(table -> !table.schemas.isEmpty())
        .forEach(table -> newest.put(table, table.schemas.lastKey()));
    // The first listing may have passed a directory before its index came, and yet have met the
    // schema file that followed.
    discover();
    for (Matcher index : List.copyOf(indexFiles.values())) {
      follow(index);
    }
    newest.forEach((table, version) -> table.promised = version);
    if (announced > checkpointTs) {
      checkpointTs = announced;
      checkpoints++;
    }
  }

  /** The DDL and rows of each table, version by version. */
  List<Message> messages(LongUnaryOperator commitTsOfVersion) {
    List<Message> messages = new ArrayList<>();
    for (Table table : tables.values()) {
      table.schemas.forEach(
          (version, schema) -> {
            if (!schema.query().isEmpty()) {
              messages.add(schema.ddl(commitTsOfVersion.applyAsLong(version)));
            }
            table
                .files
                .getOrDefault(version, Collections.emptyNavigableMap())
                .values()
                .forEach(messages::addAll);
          });
    }
    return messages;
  }

  /** Reports what the rounds found, and what only shows afterwards. Runs a last round. */
  void report(FileCheck check) throws IOException {
    round();
    for (Map.Entry<String, Long> file : checksums.entrySet()) {
      Path path = root.resolve(file.getKey());
      if (!Files.exists(path) || checksum(Files.readAllBytes(path)) != file.getValue()) {
        malformed.add(file.getKey() + " has changed or gone since it was loaded");
      }
    }
    reportUnindexed();
    malformed.forEach(check::malformed);
    late.forEach(check::late);
    // Of a commit's several statements, only the last has its ts for a version.
    belowCheckpoint.stream()
        .filter(one -> check.commitTsOf(one.version) <= one.checkpointTs)
        .forEach(one -> check.late(one.path + " came after the checkpoint " + one.checkpointTs));
    for (Table table : tables.values()) {
      table.files.forEach(
          (version, files) -> {
            long next =
                check.commitTsOf(
                    Objects.requireNonNullElse(table.schemas.higherKey(version), Long.MAX_VALUE));
            // A DDL follows the rows of its own ts.
            long first =
                table.schemas.containsKey(version) && !table.schemas.get(version).query().isEmpty()
                    ? version + 1
                    : version;
            files.values().stream()
                .flatMap(List::stream)
                .filter(row -> row.commitTs() < first || row.commitTs() > next)
                .forEach(
                    row ->
                        check.misplaced(
                            row.raw() + " has a row of another version, at " + row.commitTs()));
          });
    }
  }

  /** A loader that lists files would take these too. One may precede its index for a moment. */
  private void reportUnindexed() throws IOException {
    for (String path : List.copyOf(listed)) {
      Matcher data = DATA.matcher(path);
      if (data.matches()
          && !checksums.containsKey(path)
          && rowsOf(path, data, Files.readAllBytes(root.resolve(path))).stream()
              .anyMatch(row -> row.commitTs() <= checkpointTs)) {
        malformed.add(path + " has rows below the checkpoint, but no index names it");
      }
    }
  }

  private long readMetadata() throws IOException {
    Path file = root.resolve(METADATA);
    if (!Files.exists(file)) {
      if (checkpointTs > 0) {
        malformed.add("metadata was gone");
      }
      return 0;
    }
    String text = Files.readString(file);
    Matcher metadata = METADATA_TEXT.matcher(text);
    if (!metadata.matches()) {
      malformed.add("metadata held '" + text + "'");
      return 0;
    }
    long ts = Long.parseLong(metadata.group(1));
    if (ts < checkpointTs) {
      late.add("metadata went back to " + ts);
    }
    return ts;
  }

  private void discover() throws IOException {
    // In order, since a table's schema files may come several at once.
    for (String path : listing.files().stream().filter(listed::add).sorted().toList()) {
      Matcher schema = SCHEMA.matcher(path);
      Matcher index = INDEX.matcher(path);
      if (schema.matches()) {
        loadSchema(path, schema);
      } else if (index.matches()) {
        indexFiles.put(path, index);
      } else if (!isInLayout(path) && !HIDDEN.matcher(path).find()) {
        malformed.add(path + " is visible, but no part of the layout");
      }
    }
  }

  private void loadSchema(String path, Matcher name) throws IOException {
    Table table = table(name);
    long version = Long.parseLong(name.group("version"));
    byte[] bytes = Files.readAllBytes(root.resolve(path));
    checksums.put(path, checksum(bytes));
    try {
      SchemaFile schema =
          SchemaFile.parse(new String(bytes, UTF_8), version, Long.parseLong(name.group("crc")));
      if (table.schemas.put(version, schema) != null) {
        malformed.add(path + " is the second schema file of its version");
      }

      if (version < table.promised) {
        late.add(path + " came after the schema file of version " + table.promised);
      } else if (version <= checkpointTs && !schema.query().isEmpty()) {
        belowCheckpoint.add(new Statement(path, version, checkpointTs));
      }
    } catch (JsonProcessingException | IllegalArgumentException e) {
      malformed.add(path + " " + e.getMessage());
    }
  }

  private void follow(Matcher index) throws IOException {
    String text = Files.readString(root.resolve(index.group()));
    Matcher newest = INDEX_TEXT.matcher(text);
    if (!newest.matches()) {
      malformed.add(index.group() + " held '" + text + "'");
      return;
    }
    long number = Long.parseLong(newest.group(1));
    long loaded = indexes.getOrDefault(index.group(), 0L);
    if (number < loaded) {
      late.add(index.group() + " went back to " + number);
    }
    for (long next = loaded + 1; next <= number; next++) {
      loadData("%sCDC%020d%s".formatted(index.group("directory"), next, format.extension()), index);
    }
    indexes.merge(index.group(), number, Math::max);
  }

  private void loadData(String path, Matcher directory) throws IOException {
    if (!Files.exists(root.resolve(path))) {
      malformed.add(path + " was not there when its index had reached it");
      return;
    }
    byte[] bytes = Files.readAllBytes(root.resolve(path));
    checksums.put(path, checksum(bytes));
    List<Message> rows = rowsOf(path, directory, bytes);
    Table table = table(directory);
    long version = Long.parseLong(directory.group("version"));
    table.files.computeIfAbsent(version, unused -> new TreeMap<>()).put(path, rows);
    if (version < table.promised) {
      late.add(path + " came after the schema file of version " + table.promised);
    }
    if (rows.stream().anyMatch(row -> row.commitTs() <= checkpointTs)) {
      late.add(
          path + " came after the checkpoint " + checkpointTs + ", which covers some of its rows");
    }
  }

  private List<Message> rowsOf(String path, Matcher directory, byte[] bytes) throws IOException {
    long version = Long.parseLong(directory.group("version"));
    if (!table(directory).schemas.containsKey(version)) {
      discover();
    }
    SchemaFile schema = table(directory).schemas.get(version);
    if (schema == null) {
      malformed.add(path + " came without a schema file of its version");
      return List.of();
    }
    int partition = Integer.parseInt(Objects.requireNonNullElse(directory.group("partition"), "0"));
    try {
      return DataFile.read(format, schema, path, partition, new String(bytes, UTF_8));
    } catch (IllegalArgumentException e) {
      malformed.add(path + " " + e.getMessage());
      return List.of();
    }
  }

  private Table table(Matcher path) {
    return tables.computeIfAbsent(path.group("table"), unused -> new Table());
  }

  private static long checksum(byte[] bytes) {
    CRC32 crc = new CRC32();
    crc.update(bytes);
    return crc.getValue();
  }
}
