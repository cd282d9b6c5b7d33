package io.tideline.storage.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.core.destination.SinkConfig;
import io.tideline.core.rules.TableRules;
import io.tideline.core.settings.RawSetting;
import io.tideline.formats.csv.CsvSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StorageSettingsTest {
  @Test
  void aUriWithoutAccessParametersUsesTheClustersFileSystem() {
    StorageSettings settings = parse("s3://bucket/a//b%20c/?protocol=csv");
    assertThat(settings.location()).hasToString("s3://bucket/a/b c");
    assertThat(settings.location().hasOwnAccess()).isFalse();
    assertThat(settings.notes()).isEmpty();
    assertThat(settings.lines().csv())
        .isEqualTo(new CsvSettings(",", "\"", "\\N", "\r\n", false, false, false, false));
  }

  @Test
  void keysKeepTheirPlusSignsAndAreShownNowhere() {
    StorageSettings settings =
        parse(
            "s3://b/p?protocol=csv&endpoint=http://127.0.0.1:9000/&access_key=AKIA&secret_access_key=a+b/c%3D");
    assertThat(settings.location().secrets().get("s3.secret-key").reveal()).isEqualTo("a+b/c=");
    assertThat(settings.location().settings())
        .containsEntry("s3.endpoint", "http://127.0.0.1:9000")
        .containsEntry("s3.path.style.access", "true");
    assertThat(settings.toString()).doesNotContain("AKIA", "a+b");
  }

  @Test
  void theOtherCloudsGetFlinksSchemes() {
    assertThat(parse("gcs://b/p?protocol=csv").location()).hasToString("gs://b/p");
    assertThat(parse("azure://c/p?protocol=csv&account-name=acme").location())
        .hasToString("wasbs://c@acme.blob.core.windows.net/p");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      s3://b/p?protocol=csv&secret_access_key=SECRET&region=r | s3://b/p?protocol=csv&secret-access-key=xxxxx&region=r
      azure://c?sas-token=sv=SECRET&sig=SECRET&protocol=csv   | azure://c?sas-token=xxxxx&protocol=csv
      azure://c?account-key=SECRET==                          | azure://c?account-key=xxxxx
      s3://b/p&access-key=SECRET                              | s3://b/p&access-key=xxxxx
      s3://b/p?secret-acess-key:SECRET                        | s3://b/p?secret-acess-key=xxxxx
      s3://id:SECRET@b/p?endpoint=http://u:SECRET@h           | s3://id:xxxxx@b/p?endpoint=http://u:xxxxx@h
      s3://b?access-key=${env:ID}&file-size=1024              | s3://b?access-key=${env:ID}&file-size=1024
      """)
  void masksLiteralSecrets(String uri, String shown) {
    assertThat(StorageUri.withoutSecrets(uri)).isEqualTo(shown);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      s3://b/p                                        | protocol is missing
      s3://b/p?protocol=avro                          | must be one of csv, canal-json
      file://data/feed?protocol=csv                   | three slashes
      s3://host:9000/b?protocol=csv                   | goes in endpoint
      s3://id:SEC/RET@b?protocol=csv                  | give access-key and secret-access-key
      s3://b/p&access-key=SECRET                      | question mark
      s3://b?protocol=csv&access-key=SECRET           | give both or neither
      s3://b?protocol=csv&session-token=SECRET        | session-token is not supported
      s3://b?protocol=csv&sse=aws:kms                 | default encryption
      s3://b?protocol=csv&endpoint=http://u:SECRET@h  | endpoint must be an address
      s3://b?protocol=csv&flush-intervall=5s          | did you mean flush-interval
      file:///d?protocol=csv&region=r                 | unknown parameter 'region'
      file:///d?protocol=csv&file-size=10             | from 1024 to 536870912
      file:///d?protocol=csv&file-expiration-days=7   | lifecycle rule
      file:///d?protocol=csv&transaction-atomicity=table | can span files
      file:///d?protocol=csv&delimiter=.              | not begin with
      file:///d?protocol=csv&null=a,b                 | must not contain the delimiter
      azure://c/p?protocol=csv                        | needs account-name
      """)
  void refusesWithTheWayOn(String uri, String advice) {
    assertThatThrownBy(() -> parse(uri))
        .hasMessageContaining(advice)
        .hasMessageNotContaining("SEC");
  }

  @Test
  void namesEachKeyThatIsUnknownOrHasNoEffect() {
    assertThatThrownBy(() -> parse("file:///d?protocol=csv", "sink.csv.delimeter", ";"))
        .hasMessageContaining("The nearest is sink.csv.delimiter");
    assertThat(parse("file:///d?protocol=canal-json", "sink.csv.delimiter", ";").notes())
        .containsExactly("sink.csv.delimiter has no effect with protocol=canal-json");
  }

  @Test
  void aFlushIntervalNamesWhatTakesItsPlace() {
    assertThat(parse("s3://b?protocol=csv&flush-interval=2s").notes())
        .singleElement()
        .asString()
        .contains("flush-interval", "execution.checkpointing.interval");
  }

  @Test
  void theManualHasEverySettingWithItsDefault() throws IOException {
    List<String> page = Files.readAllLines(Path.of("../../docs/storage.md"));
    for (Parameter parameter : Parameter.values()) {
      String fallback = Objects.toString(parameter.fallback(), "").replace("\r\n", "\\r\\n");
      assertThat(page)
          .as(parameter.key())
          .anyMatch(line -> line.contains(parameter.uriName() + "`") && line.contains(fallback));
    }
  }

  private static StorageSettings parse(String uri) {
    return StorageSettings.parse(uri, SinkConfig.EMPTY);
  }

  private static StorageSettings parse(String uri, String key, String value) {
    return StorageSettings.parse(
        uri, new SinkConfig(Map.of(key, new RawSetting(value, key)), TableRules.NONE));
  }
}
