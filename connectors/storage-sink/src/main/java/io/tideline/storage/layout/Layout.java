package io.tideline.storage.layout;

import io.tideline.codec.schema.TableInfo;
import io.tideline.storage.config.StorageSettings;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** TiCDC's paths, relative to the prefix. */
public final class Layout {
  public static final String METADATA = "metadata";

  private static final Pattern DATA_FILE = Pattern.compile("CDC(\\d{1,20})\\.\\w+\\s*");

  private final StorageSettings.Paths paths;
  private final String extension;

  public Layout(StorageSettings settings) {
    paths = settings.paths();
    extension = settings.lines().extension();
  }

  /**
   * A name as one level of a path. What could leave that level, or could mean something else to a
   * file system, is percent-encoded, and so is the percent sign: no two names share a directory.
   */
  public static String level(String name) {
    StringBuilder level = new StringBuilder();
    for (int i = 0; i < name.length(); i++) {
      char c = name.charAt(i);
      boolean outer = i == 0 || i == name.length() - 1;
      if (c < ' ' || c == 0x7f || "%/\\:".indexOf(c) >= 0 || (outer && (c == '.' || c == ' '))) {
        level.append("%%%02X".formatted((int) c));
      } else {
        level.append(c);
      }
    }
    return level.toString();
  }

  /** Where the versions of a table, or of one of its partitions, lie. */
  public String tableDirectory(String database, String table, long physicalId) {
    return paths.byTableId()
        ? Long.toString(physicalId)
        : databaseLevel(database) + "/" + level(table);
  }

  /** Whether each of a table's partitions has files of its own. */
  public boolean separatesPartitions(TableInfo table) {
    return table.partitioned() && (paths.byPartition() || paths.byTableId());
  }

  /** What follows the version in a data file's path: a slash and the partition's id, or nothing. */
  public String partitionLevel(TableInfo table, long physicalId) {
    return separatesPartitions(table) && !paths.byTableId() ? "/" + physicalId : "";
  }

  /**
   * The directories that get a copy of one schema file.
   *
   * @param table empty for a database
   * @param info null for a database, or a table whose definition is not known
   */
  public List<String> schemaDirectories(String database, String table, @Nullable TableInfo info) {
    if (!paths.byTableId()) {
      return List.of(
          table.isEmpty() ? databaseLevel(database) : tableDirectory(database, table, 0));
    }
    return info == null
        ? List.of()
        : Stream.concat(Stream.of(info.id()), info.physicalIds().stream())
            .distinct()
            .map(String::valueOf)
            .toList();
  }

  public static String schemaFile(String directory, long version, long checksum) {
    return String.format(Locale.ROOT, "%s/meta/schema_%d_%010d.json", directory, version, checksum);
  }

  public String dataDirectory(
      String tableDirectory, long version, String partitionLevel, LocalDate date) {
    return tableDirectory + "/" + version + partitionLevel + dateLevel(date);
  }

  /** Whether a data directory is of this version and date. */
  public boolean isCurrent(String dataDirectory, long version, LocalDate date) {
    return (dataDirectory + "/").contains("/" + version + "/")
        && dataDirectory.endsWith(dateLevel(date));
  }

  private String dateLevel(LocalDate date) {
    return paths.datePattern().isEmpty()
        ? ""
        : "/" + DateTimeFormatter.ofPattern(paths.datePattern(), Locale.ROOT).format(date);
  }

  public String dataFileName(long number) {
    String digits = Long.toString(number);
    return "CDC" + "0".repeat(Math.max(0, paths.digits() - digits.length())) + digits + extension;
  }

  public static String indexFile(String dataDirectory) {
    return dataDirectory + "/meta/CDC.index";
  }

  /**
   * The number in a data file's name, which is also an index file's text; zero if there is none.
   */
  public static long numberOf(String dataFileName) {
    Matcher name = DATA_FILE.matcher(dataFileName);
    return name.matches() ? Long.parseLong(name.group(1)) : 0;
  }

  /** On a disk, a directory cannot share the name of the file {@code metadata}. */
  private static String databaseLevel(String database) {
    return database.equals(METADATA) ? "%6Detadata" : level(database);
  }
}
