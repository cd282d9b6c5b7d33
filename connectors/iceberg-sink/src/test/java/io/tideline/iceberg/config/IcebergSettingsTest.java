package io.tideline.iceberg.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.codec.filter.TableFilter;
import io.tideline.core.destination.SinkConfig;
import io.tideline.core.rules.EventFilter;
import io.tideline.core.rules.TableRules;
import io.tideline.core.settings.RawSetting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class IcebergSettingsTest {
  private static final String REST = "iceberg://?catalog-type=rest&uri=http://127.0.0.1:1";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          iceberg://lake/?catalog-type=rest | nothing before the question mark
          iceberg://?uri=http://c | give either catalog-type
          iceberg://?catalog-type=rest&catalog-impl=a.B&uri=u | give either catalog-type
          iceberg://?catalog-type=resting | must be one of rest, jdbc
          iceberg://?catalog-type=rest | needs the parameter uri
          iceberg://?catalog-type=hadoop&warehouse=lake | must be an absolute location
          iceberg://?catalog-type=hadoop&warehouse=s3://lake | cannot do atomically
          iceberg://?catalog-type=hadoop&warehous=/lake | did you mean warehouse?
          iceberg://?type=rest&uri=u&commit_interval=1s | did you mean commit-interval?
          iceberg://?type=rest&uri=u&commit-interval=5 | must be a duration of at least "0s"
          iceberg://?type=rest&uri=u&orphan-age=0s | at least "1s"
          iceberg://?type=rest&uri=u&uri=v | given twice
          iceberg://?type=rest&uri=u&protocol=csv | take no protocol
          iceberg://?type=rest&uri=u&token=x${env:T} | as a whole
          iceberg://?type=rest&uri=u&token=hunter&two=2 | write %26
          iceberg://?type=rest&uri=u&token:hunter | name=value
          """)
  void refusesWithTheNextStep(String uri, String message) {
    assertThatThrownBy(() -> IcebergSettings.parse(uri, SinkConfig.EMPTY))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(message)
        .hasMessageNotContaining("hunter");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "credential=client:hunter",
        "token=hunter",
        "header.Authorization=Bearer%20hunter",
        "jdbc.password=hunter",
        "s3.secret-access-key=hunter+/x",
        "s3.session-token=hunter",
        "s3.sse.key=hunter",
        "adls.connection-string.account=hunter",
        "oauth2-server-uri=https://me:hunter@host/",
        "jdbc.url=jdbc:mysql://db/lake?password=hunter",
        "jdbc.url=jdbc:mysql://db/lake%3Fuser%3Da%26password%3Dhunter"
      })
  void masksALiteralSecretAndWarnsOfIt(String parameter) {
    String uri = REST + "&" + parameter + "&commit-interval=5s";
    IcebergSettings settings = IcebergSettings.parse(uri, SinkConfig.EMPTY);

    assertThat(IcebergUri.withoutSecrets(uri))
        .isEqualTo(REST + "&" + parameter.split("=", 2)[0] + "=xxxxx&commit-interval=5s");
    assertThat(settings.toString()).doesNotContain("hunter");
    assertThat(settings.notes()).singleElement().asString().contains("literal secret");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "&token=a&hunter",
        "&token=a&hunter=2",
        "&token:hunter",
        "&token hunter",
        "&uri=http://me:hunter@host"
      })
  void masksSecretsInAnInvalidUriToo(String rest) {
    assertThat(IcebergUri.withoutSecrets(REST + rest)).startsWith(REST).doesNotContain("hunter");
  }

  @Test
  void aReferenceStaysAndIsReadOnlyOnOpening() {
    String uri = REST + "&token=${file:/nowhere/token}&s3.path-style-access=true";
    IcebergSettings settings = IcebergSettings.parse(uri, SinkConfig.EMPTY);

    assertThat(IcebergUri.withoutSecrets(uri)).isEqualTo(uri);
    assertThat(settings.notes()).isEmpty();
    assertThatThrownBy(settings.catalog()::open)
        .hasMessageContaining("${file:/nowhere/token} is missing");
  }

  @Test
  void aFailureNamesItsRemedyAndNoSecret() {
    IcebergSettings settings =
        IcebergSettings.parse(
            "iceberg://?catalog-type=jdbc&warehouse=/lake&uri=jdbc:absent:lake?password=hunter",
            SinkConfig.EMPTY);

    assertThatThrownBy(
            () -> {
              try (Lake lake = settings.catalog().open()) {
                lake.probe();
              }
            })
        .hasMessageContaining("No suitable driver")
        .hasMessageContaining("Flink's lib/")
        .hasMessageNotContaining("hunter")
        .hasNoCause();
  }

  @Test
  void theUriWinsOverTheFile() {
    IcebergSettings settings =
        IcebergSettings.parse(
            REST + "&commit-interval=5s",
            new SinkConfig(
                Map.of(
                    Parameter.COMMIT_INTERVAL.key(),
                    raw("9s"),
                    Parameter.ORPHAN_AGE.key(),
                    raw("2h")),
                TableRules.NONE));

    assertThat(settings.commitInterval()).hasSeconds(5);
    assertThat(settings.upkeep().orphanAge()).hasHours(2);
  }

  @Test
  void refusesToFilterDdl() {
    TableFilter all = TableFilter.parse(List.of(), false);
    TableRules rules =
        new TableRules(
            List.of(),
            List.of(),
            List.of(new EventFilter(all, List.of("delete", "drop table"), List.of())));

    assertThatThrownBy(() -> IcebergSettings.parse(REST, new SinkConfig(Map.of(), rules)))
        .hasMessageContaining("cannot keep a DDL");
  }

  @Test
  void aPartitioningLeavesOutTheTermsThatDoNotFit() {
    Schema schema =
        new Schema(
            Types.NestedField.required(1, "Id", Types.LongType.get()),
            Types.NestedField.optional(2, "made, at", Types.DateType.get()));
    List<String> unfit = new ArrayList<>();

    PartitionSpec spec =
        layout(Map.of(), "DAYS(`made, at`)", "gone", "hour(id)", "bucket( 8 , id )")
            .spec(schema, unfit::add);

    assertThat(spec.fields())
        .map(field -> field.transform() + " " + field.sourceId())
        .containsExactly("day 2", "bucket[8] 1");
    assertThat(unfit)
        .hasSize(2)
        .first()
        .asString()
        .contains("identity(gone): it has no such column");
  }

  @ParameterizedTest
  @CsvSource({
    "properties.format-version, 2, can only be 3",
    "properties.write.target-file-size-bytes, 128MB, without a unit",
    "properties.write.parquet.compression-codec, brotli, must be one of zstd",
    "properties.tideline.feed, x, is set by the feed",
    "partition, id, must be a list",
    "partitions, id, is not a known key"
  })
  void refusesAnEntry(String key, String value, String message) {
    assertThatThrownBy(() -> layout(Map.of(key, raw(value)))).hasMessageContaining(message);
  }

  @Test
  void noNameLeavesItsDirectoryOrMeetsAnother() {
    assertThat(Lake.identifier("Shop", "Order Lines")).hasToString("shop.order lines");
    assertThat(Lake.identifier("..", "a/b")).hasToString("@002e@002e.a@002fb");
    assertThat(Lake.identifier("..", "a@002fb")).hasToString("@002e@002e.a@0040002fb");
  }

  @Test
  void aLocalRenameNeverOverwrites(@TempDir Path dir) throws IOException {
    Path theirs = Files.writeString(dir.resolve("v2"), "theirs");
    Path mine = Files.writeString(dir.resolve("next"), "mine");
    try (LocalFiles files = new LocalFiles()) {
      files.initialize(dir.toUri(), new Configuration(false));

      assertThat(
              files.rename(
                  new org.apache.hadoop.fs.Path(mine.toUri()),
                  new org.apache.hadoop.fs.Path(theirs.toUri())))
          .isFalse();
    }
    assertThat(theirs).hasContent("theirs");
  }

  @Test
  void theManualGivesEachSettingWithItsDefault() throws IOException {
    String manual = Files.readString(Path.of("../../docs/iceberg.md"));
    for (Parameter parameter : Parameter.values()) {
      assertThat(manual)
          .contains(
              "| `%s` | `%s` |"
                  .formatted(
                      Objects.requireNonNullElse(parameter.inUri, parameter.key()),
                      parameter.fallback));
    }
  }

  private static TableLayout layout(Map<String, RawSetting> values, String... partition) {
    return TableLayout.parse(
        new SinkConfig.Entry(
            TableFilter.parse(List.of(), false),
            values,
            Map.of("partition", Stream.of(partition).map(IcebergSettingsTest::raw).toList())));
  }

  private static RawSetting raw(String value) {
    return new RawSetting(value, "feed.toml");
  }
}
