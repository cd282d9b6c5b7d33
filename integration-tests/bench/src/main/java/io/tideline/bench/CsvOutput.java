package io.tideline.bench;

import io.tideline.bench.feed.PreparedCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.stream.Stream;

/** The CSV files of the busy table, whose directories have no date. */
final class CsvOutput implements LakeRun.Output {
  private final Path table;
  private final OutputCheck check;
  private long files;
  private long rows;
  private long bytes;

  CsvOutput(Path prefix, OutputCheck check) {
    table = prefix.resolve(PreparedCluster.DATABASE).resolve(PreparedCluster.BUSY_TABLE);
    this.check = check;
  }

  /** Only counts, so that the meters are read soon after the last file has come. */
  @Override
  public long rows() throws IOException {
    for (Path next = file(files + 1); Files.exists(next); next = file(++files + 1)) {
      byte[] content = Files.readAllBytes(next);
      bytes += content.length;
      for (byte one : content) {
        rows += one == '\n' ? 1 : 0;
      }
    }
    return rows;
  }

  @Override
  public OutputCheck.Faults faults(int rowsPerRegion) throws IOException {
    for (long number = 1; Files.exists(file(number)); number++) {
      try (Stream<String> lines = Files.lines(file(number))) {
        lines.forEach(check::acceptCsv);
      }
    }
    return check.faults(rowsPerRegion);
  }

  int meanLineBytes() {
    return (int) (bytes / Math.max(1, rows));
  }

  private Path file(long number) {
    String[] versions = table.toFile().list((parent, name) -> !name.equals("meta"));
    return table
        .resolve(versions == null || versions.length == 0 ? "" : versions[0])
        .resolve(String.format(Locale.ROOT, "CDC%020d.csv", number));
  }
}
