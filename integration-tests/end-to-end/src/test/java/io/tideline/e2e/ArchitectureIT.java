package io.tideline.e2e;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.tideline.tikv.pd.PdClient;
import io.tideline.tikv.pd.ServiceSafePoint;
import java.io.IOException;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.junit.jupiter.api.Test;

class ArchitectureIT {
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .withImportOption(location -> !location.contains("/io/tideline/proto/"))
          .importPackages("io.tideline");

  @Test
  void dependenciesRunOneWay() {
    var layers = layeredArchitecture().consideringOnlyDependenciesInLayers();
    for (String name :
        List.of(
            "tikv",
            "codec",
            "state",
            "core",
            "source",
            "formats",
            "kafka",
            "mysql",
            "storage",
            "iceberg",
            "job",
            "ledger",
            "simulator",
            "harness",
            "demo")) {
      layers = layers.layer(name).definedBy("io.tideline." + name + "..");
    }
    layers
        .whereLayer("tikv")
        .mayNotAccessAnyLayer()
        .whereLayer("codec")
        .mayNotAccessAnyLayer()
        .whereLayer("state")
        .mayNotAccessAnyLayer()
        .whereLayer("core")
        .mayOnlyAccessLayers("tikv", "codec", "state")
        .whereLayer("source")
        .mayOnlyAccessLayers("tikv", "codec", "state", "core")
        .whereLayer("formats")
        .mayOnlyAccessLayers("codec", "core")
        .whereLayer("kafka")
        .mayOnlyAccessLayers("tikv", "codec", "state", "core", "formats")
        .whereLayer("storage")
        .mayOnlyAccessLayers("tikv", "codec", "state", "core", "formats")
        .whereLayer("iceberg")
        .mayOnlyAccessLayers("tikv", "codec", "state", "core")
        .whereLayer("mysql")
        .mayOnlyAccessLayers("tikv", "codec", "state", "core")
        // The job finds its destinations at run time.
        .whereLayer("job")
        .mayOnlyAccessLayers("tikv", "codec", "state", "core", "source")
        // What judges the product shares no code with it.
        .whereLayer("ledger")
        .mayNotAccessAnyLayer()
        .whereLayer("simulator")
        .mayOnlyAccessLayers("ledger")
        .whereLayer("harness")
        .mayOnlyAccessLayers("ledger")
        .whereLayer("demo")
        .mayOnlyAccessLayers("ledger", "simulator", "harness")
        .check(CLASSES);
  }

  @Test
  void noPackagesFormACycle() {
    slices()
        .matching("io.tideline.(**)")
        .should()
        .beFreeOfCycles()
        .check(CLASSES.that(resideOutsideOfPackages("..simulator..", "..harness..", "..demo..")));
  }

  @Test
  void onlyItsDestinationKnowsKafka() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "io.tideline.job..",
            "io.tideline.source..",
            "io.tideline.core..",
            "io.tideline.formats..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("..kafka..")
        .check(CLASSES);
  }

  @Test
  void onlyTheLeaseWritesSafePoints() {
    noClasses()
        .that()
        .doNotHaveSimpleName("SafePointLease")
        .and()
        .doNotHaveSimpleName("ServiceSafePoint")
        .should()
        .callConstructor(ServiceSafePoint.class, PdClient.class, String.class)
        .check(CLASSES);
  }

  @Test
  void theClientAndTheCodecKnowNoFlink() {
    noClasses()
        .that()
        .resideInAnyPackage("io.tideline.tikv..", "io.tideline.codec..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.flink..", "org.apache.kafka..")
        .check(CLASSES);
  }

  @Test
  void theCodecDoesNoIo() {
    noClasses()
        .that()
        .resideInAPackage("io.tideline.codec..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("io.grpc..", "java.net..", "java.nio.file..", "java.nio.channels..")
        .check(CLASSES);
  }

  @Test
  void theJobJarHoldsNoSimulatorAndNoFlinkRuntime() throws IOException {
    try (JarFile jar = new JarFile(Checkout.JOB_JAR.toFile())) {
      List<String> classes =
          jar.stream().map(JarEntry::getName).filter(name -> name.endsWith(".class")).toList();

      assertThat(classes).contains("io/tideline/job/Main.class");
      assertThat(classes.stream().filter(name -> name.startsWith("io/tideline/")))
          .allMatch(
              name ->
                  name.matches(
                      "io/tideline/(proto|tikv|codec|state|core|source|formats|kafka|storage|job)/.*"));
      assertThat(classes.stream().filter(name -> name.startsWith("org/apache/flink/")))
          .as("only what the Kafka connector brings")
          .allMatch(
              name -> name.matches(".*(/connectors?/kafka/|/JSONKeyValueDeserializationSchema).*"));
      assertThat(classes.stream().filter(name -> name.matches("(org/rocksdb|org/tikv|kafka)/.*")))
          .isEmpty();
    }
  }
}
