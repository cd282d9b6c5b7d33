package io.tideline.e2e;

import java.nio.file.Path;

/** What the build has made. */
public final class Checkout {
  public static final Path ROOT = Path.of(System.getProperty("tideline.root"));
  public static final Path JOB_JAR = ROOT.resolve("job/target/tideline.jar");
  public static final Path FLINK_JARS = ROOT.resolve("integration-tests/flink-runtime/target/lib");

  private Checkout() {}
}
