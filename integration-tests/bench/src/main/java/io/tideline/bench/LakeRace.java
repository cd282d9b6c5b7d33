package io.tideline.bench;

import io.tideline.bench.feed.PreparedCluster;
import io.tideline.bench.feed.Rows;
import io.tideline.bench.feed.Workload;
import io.tideline.demo.Screen;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Files beside a bare writer, and Iceberg tables beside Iceberg's own sink, by CPU time. */
record LakeRace(Arena arena, Sizes sizes, Results results, Screen progress) {
  /** Each waits for a checkpoint, and leaves its rows on the disk. */
  private static final int MOST_WARM_UPS = 8;

  /** Even in a quick run, as for the limit of Kafka. */
  private static final int MOST_LIMIT_WARM_UPS = 20;

  private static final Entry FILES = entry("CSV files, Tideline", Contender.Kind.TIDELINE);
  private static final Entry BARE = entry("CSV files, limit", Contender.Kind.FILE_LIMIT);
  private static final Entry OURS = entry("Iceberg, Tideline", Contender.Kind.TIDELINE_ICEBERG);
  private static final Entry THEIRS = entry("Iceberg, peer", Contender.Kind.ICEBERG_PEER);

  void run(Set<Ratio> wanted) throws Exception {
    if (wanted.contains(Ratio.FILES_VS_LIMIT)) {
      for (int pass = 0; pass < sizes.passes(); pass++) {
        limit(files());
      }
      results.ratios.put(Ratio.FILES_VS_LIMIT, speed(FILES) / speed(BARE));
    }
    if (wanted.contains(Ratio.ICEBERG_VS_PEER)) {
      iceberg();
      icebergPeer();
      arena.discard(THEIRS.kind());
      results.ratios.put(Ratio.ICEBERG_VS_PEER, speed(OURS) / speed(THEIRS));
    }
  }

  /** The words that start a feed of Tideline, with its own files in a directory. */
  static List<String> feedWords(String pd, String sinkUri, Path dir) {
    return List.of(
        "--pd=" + pd,
        "--sink-uri=" + sinkUri,
        "--changefeed-id=" + dir.getFileName(),
        "-Dexecution.checkpointing.dir=" + dir.resolve("checkpoints").toUri());
  }

  /** Returns the mean size of a line. */
  private int files() throws Exception {
    try (LakeRun run = begin(FILES)) {
      Path prefix = run.dir.resolve("files");
      CsvOutput output = new CsvOutput(prefix, run.check);
      run.measure(
          feedWords(
              run.cluster.pdAddresses(),
              prefix.toUri() + "?protocol=csv&date-separator=none",
              run.dir),
          output,
          sizes.rows(),
          warmUps());
      return output.meanLineBytes();
    }
  }

  private void limit(int lineBytes) throws Exception {
    try (LakeRun run = begin(BARE)) {
      Path file = Files.createFile(run.dir.resolve("lines"));
      List<String> words =
          new ArrayList<>(List.of(run.cluster.storeAddress, file.toString(), "" + lineBytes));
      run.cluster.changes.busyRegions().forEach(region -> words.add(region.toString()));
      LakeRun.Output output =
          new LakeRun.Output() {
            @Override
            public long rows() throws IOException {
              return Files.size(file) / lineBytes;
            }

            @Override
            public OutputCheck.Faults faults(int rowsPerRegion) throws IOException {
              long surplus = rows() - (long) rowsPerRegion * Rows.REGIONS;
              return new OutputCheck.Faults(Math.max(0, -surplus), Math.max(0, surplus), 0, 0, 0);
            }
          };
      run.measure(words, output, sizes.rows(), MOST_LIMIT_WARM_UPS);
      Files.delete(file);
    }
  }

  /** It commits as often as the peer does, at each checkpoint. Its compaction stays on. */
  private void iceberg() throws Exception {
    try (LakeRun run = begin(OURS)) {
      Path warehouse = run.dir.resolve("warehouse");
      run.measure(
          feedWords(run.cluster.pdAddresses(), IcebergOutput.sinkUri(warehouse), run.dir),
          new IcebergOutput(warehouse).checkedBy(run.check),
          sizes.icebergRows(),
          warmUps());
    }
  }

  private void icebergPeer() throws Exception {
    try (LakeRun run = begin(THEIRS)) {
      Path warehouse = run.dir.resolve("warehouse");
      List<String> words =
          List.of(
              run.cluster.pdAddresses(),
              PreparedCluster.DATABASE,
              PreparedCluster.BUSY_TABLE,
              THEIRS.workload().flinkType().replaceAll("^ROW<|>$", ""),
              warehouse.toUri().toString(),
              run.dir.resolve("checkpoints").toUri().toString());
      run.measure(
          words, new IcebergOutput(warehouse).checkedBy(run.check), sizes.icebergRows(), warmUps());
    }
  }

  private LakeRun begin(Entry entry) throws IOException {
    progress.announce(entry.name());
    return new LakeRun(arena, entry, sizes, results);
  }

  private int warmUps() {
    return Math.min(MOST_WARM_UPS, sizes.mostWarmUps());
  }

  private double speed(Entry entry) {
    return results.of(entry).perCpuSecond().median();
  }

  private static Entry entry(String name, Contender.Kind kind) {
    return Entry.of(name, kind, Workload.SYSBENCH);
  }
}
