package io.tideline.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.e2e.Checkout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FaultsIT {
  @TempDir Path dir;

  @Test
  void twoSeedsKeepEveryGuarantee() throws Exception {
    List<String> lines = soak(0, "--seed", "1", "--seeds", "2", "--faults", "12");

    assertThat(lines).contains("2 of 2 seeds passed.");
    assertThat(lines)
        .last()
        .asString()
        .matches("committed=([1-9]\\d*) delivered=\\1 missing=0 duplicated=0 out-of-order=0");
  }

  @Tag("long")
  @Test
  void twoSeedsKeepThemThroughSlicesAndRequests() throws Exception {
    assertThat(soak(0, "--slices", "--seeds", "2", "--faults", "10"))
        .contains("2 of 2 seeds passed.")
        .anyMatch(line -> line.matches("Seen: .*requests=[1-9].* slices=[1-9]\\d+"));
  }

  @Tag("long")
  @ParameterizedTest
  @ValueSource(strings = {"iceberg://", "file://"})
  void fourSeedsKeepEveryGuaranteeInALake(String sinkUri) throws Exception {
    assertThat(soak(0, "--seeds", "4", "--sink-uri", sinkUri)).contains("4 of 4 seeds passed.");
  }

  @Tag("long")
  @ParameterizedTest
  @ValueSource(strings = {"kafka://", "file://", "iceberg://"})
  void fourSeedsKeepThemWithTheirTablesSpread(String sinkUri) throws Exception {
    assertThat(soak(0, "--spread", "--seeds", "4", "--sink-uri", sinkUri))
        .contains("4 of 4 seeds passed.")
        .anyMatch(line -> line.matches("Seen: .*cuts-and-merges=[1-9].*"));
  }

  @Test
  void aRunWithoutFaultsIsRefused() throws Exception {
    assertThat(soak(2, "--faults", "0")).singleElement().asString().startsWith("Error: --faults");
  }

  private List<String> soak(int exitCode, String... flags) throws Exception {
    List<String> command =
        new ArrayList<>(List.of(Checkout.ROOT.resolve("deploy/bin/tideline").toString(), "soak"));
    command.addAll(List.of(flags));
    Path output = dir.resolve("output");
    Process soak =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      assertThat(soak.waitFor(10, TimeUnit.MINUTES)).as(Files.readString(output)).isTrue();
      assertThat(soak.exitValue()).as(Files.readString(output)).isEqualTo(exitCode);
      return Files.readAllLines(output);
    } finally {
      soak.destroyForcibly();
    }
  }
}
