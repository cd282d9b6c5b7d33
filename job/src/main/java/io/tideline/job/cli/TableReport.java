package io.tideline.job.cli;

import io.tideline.codec.catalog.TableDefinition;
import io.tideline.source.split.TableRanges;
import io.tideline.tikv.KeyRange;
import io.tideline.tikv.cluster.TikvCluster;
import io.tideline.tikv.kv.SnapshotScanner;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.flink.configuration.MemorySize;

/**
 * One captured table in a dry run.
 *
 * @param topic where its rows go, in whichever destination
 * @param rows those read for the sample, as are the bytes
 * @param whole whether the sample is all of the table
 */
record TableReport(
    String name,
    String topic,
    int regions,
    long rows,
    long bytes,
    boolean whole,
    Spreading spread) {
  private static final long SAMPLE_BYTES = 256 << 10;
  private static final int SAMPLE_PAGES = 16;

  /**
   * PD's gRPC API has no sizes, so a small table is measured, and a large one counted in regions.
   */
  static TableReport of(
      String name,
      TableDefinition table,
      String topic,
      TikvCluster cluster,
      long ts,
      IntFunction<Spreading> spreadByRegions) {
    List<KeyRange> regions = TableRanges.byRegion(table, cluster.pd());
    SnapshotScanner scanner = new SnapshotScanner(cluster, ts);
    long rows = 0;
    long bytes = 0;
    int pages = 0;
    boolean whole = true;
    for (KeyRange region : regions) {
      KeyRange rest = region;
      while (!rest.isEmpty() && bytes < SAMPLE_BYTES && pages++ < SAMPLE_PAGES) {
        SnapshotScanner.Page page = scanner.page(rest, SAMPLE_BYTES);
        rows += page.pairs().size();
        bytes += page.bytes();
        rest = page.rest();
      }
      whole &= rest.isEmpty();
    }
    return new TableReport(
        name, topic, regions.size(), rows, bytes, whole, spreadByRegions.apply(regions.size()));
  }

  String size() {
    return "%s%d rows, %s, in %d region(s)"
        .formatted(
            whole ? "" : "over ",
            rows,
            bytes < 10_000 ? bytes + " bytes" : new MemorySize(bytes).getKibiBytes() + " KiB",
            regions);
  }
}
