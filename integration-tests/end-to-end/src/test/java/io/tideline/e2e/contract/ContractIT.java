package io.tideline.e2e.contract;

import io.tideline.e2e.Checkout;
import io.tideline.harness.flink.StandaloneFlink;
import io.tideline.harness.iceberg.IcebergUnderTest;
import io.tideline.harness.kafka.KafkaUnderTest;
import io.tideline.harness.mysql.MysqlServer;
import io.tideline.harness.mysql.MysqlUnderTest;
import io.tideline.harness.storage.FileFormat;
import io.tideline.harness.storage.FilesUnderTest;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Holds each destination to the {@link Contract}. A new one adds a method here. */
class ContractIT {
  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  static Path home;

  private static StandaloneFlink flink;

  @TempDir Path dir;

  @BeforeAll
  static void startFlink() throws IOException {
    flink =
        StandaloneFlink.builder(home, Checkout.FLINK_JARS)
            .config("execution.checkpointing.dir", "file:" + home.resolve("state"))
            .config("web.refresh-interval", "100ms")
            .config("metrics.fetcher.update-interval", "100ms")
            .start();
  }

  @AfterAll
  static void stopFlink() {
    flink.close();
  }

  @Test
  void kafka() throws Exception {
    try (KafkaUnderTest kafka = new KafkaUnderTest(dir)) {
      Contract.check(kafka, flink, dir);
    }
  }

  @Test
  @Tag("mysql")
  void mysql() throws Exception {
    try (MysqlUnderTest mysql = MysqlUnderTest.start(MysqlServer.program(), "")) {
      Contract.check(mysql, flink, dir);
    }
  }

  @Test
  void csvFiles() throws Exception {
    Contract.check(new FilesUnderTest(dir, FileFormat.CSV), flink, dir);
  }

  @Test
  @Tag("long")
  void canalJsonFiles() throws Exception {
    Contract.check(new FilesUnderTest(dir, FileFormat.CANAL_JSON), flink, dir);
  }

  @Test
  void iceberg() throws Exception {
    Contract.check(new IcebergUnderTest(dir), flink, dir);
  }

  @Tag("long")
  @Test
  void blackhole() throws Exception {
    Contract.checkWithoutReader(Checkout.JOB_JAR, "blackhole://", flink, dir);
  }
}
