package io.tideline.harness.iceberg;

import io.tideline.harness.destination.DestinationUnderTest;
import io.tideline.harness.disk.Volume;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;

/** A local {@link Volume}, with a Hadoop catalog for each feed. Needs Iceberg on the class path. */
public final class IcebergUnderTest implements DestinationUnderTest {
  /** So short that compaction, expiry and the removal of orphans all run within a test. */
  public static final String EAGER_UPKEEP =
      "&upkeep-interval=3s&compact-after-commits=3&snapshot-retention=10s&orphan-age=60s";

  public static final String SYNCPOINTS = "enable-sync-point = true\nsync-point-interval = '5s'\n";

  private final Volume volume;

  public IcebergUnderTest(Path dir) throws IOException {
    volume = new Volume(dir);
  }

  @Override
  public String name() {
    return "Iceberg";
  }

  @Override
  public Path jobJar(Path checkout) {
    return checkout.resolve("iceberg-job/target/tideline-iceberg.jar");
  }

  @Override
  public IcebergTarget open(String name, Random variety, boolean bulky) throws IOException {
    return open(
        name,
        "&commit-interval=" + List.of("0s", "1s", "3s").get(variety.nextInt(3)) + EAGER_UPKEEP,
        SYNCPOINTS);
  }

  /**
   * @param parameters more of the sink URI, each after an ampersand
   * @param config lines of the config file
   */
  public IcebergTarget open(String name, String parameters, String config) throws IOException {
    return new IcebergTarget(volume, name, parameters, config);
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
