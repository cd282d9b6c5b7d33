package io.tideline.harness.storage;

import io.tideline.harness.destination.DestinationUnderTest;
import io.tideline.harness.disk.Volume;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;

/** A local {@link Volume}, with a directory of TiCDC's layout for each feed. */
public final class FilesUnderTest implements DestinationUnderTest {
  private final Volume volume;
  private final List<FileFormat> formats;

  /**
   * @param formats those that feeds pick from
   */
  public FilesUnderTest(Path dir, FileFormat... formats) throws IOException {
    volume = new Volume(dir);
    this.formats = List.of(formats);
  }

  @Override
  public String name() {
    return "storage";
  }

  @Override
  public Path jobJar(Path checkout) {
    return checkout.resolve("job/target/tideline.jar");
  }

  @Override
  public FilesTarget open(String name, Random variety, boolean bulky) throws IOException {
    return open(
        name,
        formats.get(variety.nextInt(formats.size())),
        "&file-size=%d".formatted(bulky || variety.nextBoolean() ? 8 << 20 : 4 << 10),
        "sink.date-separator = '%s'\nsink.enable-partition-separator = %s\n"
            .formatted(variety.nextBoolean() ? "day" : "none", variety.nextBoolean()));
  }

  /**
   * @param parameters more of the sink URI, each after an ampersand
   * @param config more lines of the config file
   */
  public FilesTarget open(String name, FileFormat format, String parameters, String config)
      throws IOException {
    return new FilesTarget(volume, name, format, parameters, config);
  }

  @Override
  public void stop() {
    volume.unmount();
  }

  @Override
  public void restart() {
    volume.remount();
  }

  @Override
  public void close() {}
}
