package io.tideline.iceberg.upkeep;

import io.tideline.iceberg.config.Marks;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.apache.iceberg.util.LocationUtil;
import org.apache.iceberg.util.PropertyUtil;

/** Deletes the feed's own files that no snapshot has, such as those of a failed attempt. */
public final class Orphans {
  private static final int FILES_AT_ONCE = 100_000;

  private Orphans() {}

  /**
   * Files are compared by name, which is unique: a listing may spell a location otherwise than a
   * manifest does. Returns how many were deleted.
   *
   * @param deletes runs the deletion on the calling thread, or throws
   */
  public static int remove(Table table, long beforeMillis, Executor deletes) {
    String prefix = table.properties().getOrDefault(Marks.FILE_PREFIX, "");
    if (prefix.isEmpty()
        || !PropertyUtil.propertyAsBoolean(table.properties(), TableProperties.GC_ENABLED, true)
        || !(table.io() instanceof SupportsPrefixOperations io)) {
      return 0;
    }
    String directory =
        table.properties().getOrDefault(TableProperties.WRITE_DATA_LOCATION, table.location());
    Map<String, String> suspects = new HashMap<>();
    int deleted = 0;
    for (FileInfo file : io.listPrefix(LocationUtil.stripTrailingSlash(directory) + "/")) {
      String name = nameOf(file.location());
      if (name.contains(prefix) && file.createdAtMillis() < beforeMillis) {
        suspects.put(name, file.location());
      }
      if (suspects.size() == FILES_AT_ONCE) {
        deleted += deleteUnlessUsed(table, suspects, deletes);
      }
    }
    return deleted + deleteUnlessUsed(table, suspects, deletes);
  }

  private static int deleteUnlessUsed(Table table, Map<String, String> suspects, Executor deletes) {
    table.refresh();
    Set<String> seen = new HashSet<>();
    for (Snapshot snapshot : table.snapshots()) {
      if (suspects.isEmpty()) {
        return 0;
      }
      for (ManifestFile manifest : snapshot.allManifests(table.io())) {
        if (seen.add(manifest.path())) {
          try (ManifestReader<? extends ContentFile<?>> files =
              manifest.content() == ManifestContent.DATA
                  ? ManifestFiles.read(manifest, table.io(), table.specs())
                  : ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
            files
                .select(List.of(DataFile.FILE_PATH.name()))
                .forEach(file -> suspects.remove(nameOf(file.location())));
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        }
      }
    }
    suspects.values().forEach(location -> deletes.execute(() -> table.io().deleteFile(location)));
    int deleted = suspects.size();
    suspects.clear();
    return deleted;
  }

  private static String nameOf(String location) {
    return location.substring(location.lastIndexOf('/') + 1);
  }
}
