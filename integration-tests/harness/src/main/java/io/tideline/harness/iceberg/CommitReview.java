package io.tideline.harness.iceberg;

import io.tideline.harness.validate.SnapshotCheck;
import io.tideline.harness.validate.TableContents;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.util.SnapshotUtil;
import org.slf4j.LoggerFactory;

/** Goes through a warehouse's commits in order, and judges what each has shown to readers. */
final class CommitReview {
  static final String TIDB_TS = "tideline.tidb-ts";
  private static final String PARTIAL_TS = "tideline.partial-ts";
  private static final Pattern SYNCPOINT = Pattern.compile("syncpoint-(\\d+)");

  private final Archive archive;
  private final SnapshotCheck check;
  private final Map<String, TableMetadata> latest = new HashMap<>();
  private final Set<Long> judged = new HashSet<>();
  private final Set<String> slices = new HashSet<>();
  private final Set<String> tagged = new HashSet<>();

  /** By table UUID, since an idle table's next tag is on the same snapshot. */
  private final Map<String, Map.Entry<Long, TableContents>> lastRead = new HashMap<>();

  private final NavigableMap<Long, List<TableContents>> tags = new TreeMap<>();
  final Map<String, Long> seen = new TreeMap<>();
  final List<Syncpoint> syncpoints = new ArrayList<>();

  CommitReview(Archive archive, SnapshotCheck check) {
    this.archive = archive;
    this.check = check;
  }

  static TableMetadata metadataOf(Archive.Version version) {
    return TableMetadataParser.read(
        org.apache.iceberg.Files.localInput(version.metadata().toFile()));
  }

  static OptionalLong tsOf(Snapshot snapshot) {
    String ts = snapshot.summary().getOrDefault(TIDB_TS, "");
    return ts.matches("\\d{1,18}") ? OptionalLong.of(Long.parseLong(ts)) : OptionalLong.empty();
  }

  static LongStream syncpointsOf(TableMetadata metadata) {
    return metadata.refs().entrySet().stream()
        .filter(ref -> ref.getValue().isTag())
        .map(ref -> SYNCPOINT.matcher(ref.getKey()))
        .filter(Matcher::matches)
        .mapToLong(tag -> Long.parseLong(tag.group(1)));
  }

  void run(List<Archive.Version> versions) {
    versions.forEach(version -> review(version, metadataOf(version)));
    tags.forEach(
        (ts, tables) ->
            syncpoints.add(new Syncpoint(ts, tables, check.tag("syncpoint-" + ts, ts, tables))));
    seen.put("tags", (long) tags.size());
  }

  private void review(Archive.Version version, TableMetadata metadata) {
    String name = version.database() + "." + version.table();
    TableMetadata before = latest.put(metadata.uuid(), metadata);
    Snapshot current = metadata.currentSnapshot();
    if (current == null) {
      check.withoutSnapshot(name);
      return;
    }
    if (before != null) {
      if (judged.contains(current.snapshotId()) && !current.equals(before.currentSnapshot())) {
        check.wentBack(name + " returned to snapshot " + current.snapshotId());
      }
      before.snapshots().stream()
          .filter(old -> metadata.snapshot(old.snapshotId()) == null)
          .forEach(old -> count("snapshots-expired"));
    }
    if (!metadata
        .schema()
        .asStruct()
        .equals(
            Objects.requireNonNull(metadata.schemasById().get(current.schemaId())).asStruct())) {
      check.malformed(
          name + " showed snapshot " + current.snapshotId() + " under another schema than its own");
    }
    Deque<Snapshot> fresh = new ArrayDeque<>();
    for (Snapshot snapshot : SnapshotUtil.ancestorsOf(current.snapshotId(), metadata::snapshot)) {
      if (!judged.add(snapshot.snapshotId())) {
        break;
      }
      fresh.push(snapshot);
    }
    if (!fresh.isEmpty()
        && fresh.getFirst().parentId() != null
        && !judged.contains(fresh.getFirst().parentId())) {
      count("snapshots-missed");
    }
    fresh.forEach(snapshot -> judge(version, metadata, snapshot));
    syncpointsOf(metadata)
        .forEach(
            ts -> {
              long id = metadata.ref("syncpoint-" + ts).snapshotId();
              if (tagged.add(ts + " " + id)) {
                read(version, metadata, id, ts)
                    .ifPresent(
                        copy -> tags.computeIfAbsent(ts, unused -> new ArrayList<>()).add(copy));
              }
            });
  }

  private void judge(Archive.Version version, TableMetadata metadata, Snapshot snapshot) {
    String what = snapshot.operation() + " snapshot " + snapshot.snapshotId();
    OptionalLong ts = tsOf(snapshot);
    if (ts.isEmpty()) {
      check.malformed("%s of %s has no %s".formatted(what, version.table(), TIDB_TS));
      return;
    }
    read(version, metadata, snapshot.snapshotId(), ts.getAsLong())
        .ifPresent(
            copy -> {
              if (snapshot.parentId() == null) {
                check.beginsAnew(version.database() + "." + version.table(), ts.getAsLong());
              }
              String slice = snapshot.summary().get(PARTIAL_TS);
              if (slice == null) {
                check.snapshot(what, ts.getAsLong(), copy);
              } else {
                // Ahead of the commits at a slice's own ts, the table is at no one ts.
                if (Long.parseLong(slice) <= ts.getAsLong()) {
                  check.partial(what, ts.getAsLong(), copy);
                }
                if (slices.add(metadata.uuid() + slice)) {
                  count("slices");
                }
              }
              count("snapshots");
              if (DataOperations.REPLACE.equals(snapshot.operation())) {
                count("compactions");
              }
            });
  }

  private Optional<TableContents> read(
      Archive.Version version, TableMetadata metadata, long id, long ts) {
    String name = version.database() + "." + version.table();
    Map.Entry<Long, TableContents> last = lastRead.get(metadata.uuid());
    if (last != null && last.getKey() == id) {
      return Optional.of(last.getValue());
    }
    try {
      Table table = new BaseTable(new StaticTableOperations(metadata, archive.io(), null), name);
      TableContents copy =
          GenericRows.read(version.database(), version.table(), table, id, check.columns(name, ts));
      lastRead.put(metadata.uuid(), Map.entry(id, copy));
      return Optional.of(copy);
    } catch (Archive.TooLateException e) {
      count("snapshots-missed");
    } catch (IOException | RuntimeException e) {
      LoggerFactory.getLogger(CommitReview.class)
          .error("Snapshot {} of {} cannot be read.", id, name, e);
      check.malformed("snapshot %d of %s at %d cannot be read: %s".formatted(id, name, ts, e));
    }
    return Optional.empty();
  }

  private void count(String what) {
    seen.merge(what, 1L, Long::sum);
  }
}
