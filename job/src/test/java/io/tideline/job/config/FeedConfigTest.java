package io.tideline.job.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.codec.schema.TableName;
import io.tideline.core.settings.BadInputException;
import io.tideline.core.settings.Redaction;
import io.tideline.kafka.route.TopicRules;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FeedConfigTest {
  @TempDir Path dir;

  @Test
  void defaults() {
    FeedConfig config = FeedConfig.defaults();

    assertThat(config.limits().gcTtl()).isEqualTo(Duration.ofHours(24));
    assertThat(config.limits().gcRetention()).isEqualTo(Duration.ofMinutes(10));
    assertThat(config.limits().eventStoreBytes()).isEqualTo(64 << 20);
    assertThat(config.tables().filter().matches("any", "table")).isTrue();
  }

  @Test
  void everyKeyInAnyEditorsEncoding() throws IOException {
    String text =
        """
        \uFEFFcase-sensitive = true
        force-replicate = true
        gc-ttl = "1h30m"
        gc-retention = "0s"
        event-store-memory = "1 GB"
        memory-quota = 1073741824
        [filter]
        rules = ["café.*", "!*.tmp"]
        [sink]
        protocol = "canal-json"
        """
            .replace("\n", "\r\n");
    for (Charset charset : List.of(UTF_8, UTF_16LE, UTF_16BE)) {
      FeedConfig config = read(text, charset);

      assertThat(config.limits().gcTtl()).isEqualTo(Duration.ofMinutes(90));
      assertThat(config.limits().gcRetention()).isZero();
      assertThat(config.limits().eventStoreBytes()).isEqualTo(1 << 30);
      FeedOutput output = FeedOutput.of("kafka://127.0.0.1:1/t", config);
      assertThat(output.effectiveSettings()).containsEntry("sink.protocol", "canal-json");
      assertThat(config.tables().forceReplicate()).isTrue();
      assertThat(config.tables().filter().matches("café", "t")).isTrue();
      assertThat(config.tables().filter().matches("Café", "t")).isFalse();
      assertThat(config.tables().filter().matches("café", "tmp")).isFalse();
      assertThat(output.configNotes()).singleElement().asString().contains("memory-quota");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          password = "secret | line 1, column
          gc-ttl = 86400 | gc-ttl must be a value in quotes
          gc-ttl = "secret" | such as "24h"
          gc-ttl = "5s" | at least "1m"
          gc-retention = "-1s" | gc-retention must
          event-store-memory = "lots" | such as "64mb"
          case-sensitive = "yes" | true or false
          time-zone = "Mars/Olympus" | such as "UTC"
          snapshot-rate = "0" | at least "1kb"
          gc_ttl = "1h" | The nearest is gc-ttl
          rules = ["a.*"] | The nearest is filter.rules
          [filter];gc-ttl = "1h" | Move gc-ttl above the first [section]
          [filter];rules = "a.*" | line 2: filter.rules must be a list
          [filter];rules = ["shop"] | filter.rules is wrong
          [[filter.event-filters]];matcher = ["a.b"];ignore-insert-value-expr = "md5(a) = 'secret'" | line 3: filter.event-filters[0].ignore-insert-value-expr is wrong: the function MD5 is not supported
          [[filter.event-filters]];matcher = ["a.b"];ignore-delete-value-expr = ["a = 1", "a ="] | ignore-delete-value-expr is wrong: it cannot be parsed
          [[filter.event-filters]];matcher = ["a.b"];ignore-delete-value-expr = true | must be text in quotes
          [[filter.event-filters]];matcher = ["a.b"];ignore-insert-expr = "a = 1" | The nearest is ignore-insert-value-expr
          [[filter.event-filters]];matcher = ["a.b"];ignore-event = ["drop tabel"] | The nearest is 'drop table'
          [[filter.event-filters]];matcher = ["a.b"];ignore-sql = ["(a"] | use RE2 syntax
          ;[[filter.event-filters]];ignore-event = ["insert"] | line 2: filter.event-filters[0].matcher is missing
          [sink];dispatchers = [;{matcher = ["a.b"]},;{matcher = ["a.b"], index-name = "i"}] | line 4: sink.dispatchers[1].index-name is not a known key. The nearest is index
          [[sink.dispatchers]];matcher = ["a.b"];target-schema = "{db}" | target-schema is wrong: braces
          [[sink.dispatchers]];matcher = ["a.b"];target-schema = "MySQL" | names a system database
          [[sink.dispatchers]];matcher = ["a.b"];topic = "{table}_{schema}" | topic is wrong
          [[sink.dispatchers]];matcher = ["a.b"];partition = "columns" | columns is missing
          [[sink.dispatchers]];matcher = ["a.b"];partition = "ts";dispatcher = "ts" | keep one
          [sink.dispatchers];matcher = ["a.b"] | The nearest is sink.dispatchers
          [sink];column-selectors = [{matcher = ["a.b"], columns = ["a.b"]}] | columns is wrong
          [sink.kafka-config];sasl-pasword = "secret" | The nearest is sink.kafka-config.sasl-password
          [sink];sasl-password = "secret" | The nearest is sink.kafka-config.sasl-password
          [sink.kafka-config];sasl-oauth-client-id = "secret" | is not supported
          ticdc-compatible = true | needs time-zone
          bdr-mode = true | bdr-mode is not supported
          filter = "secret" | filter is not a known key
          """)
  void refusesWithoutQuotingValues(String lines, String cause) {
    assertThatThrownBy(
            () ->
                FeedOutput.of(
                    "kafka://127.0.0.1:1/t?protocol=canal-json",
                    read(lines.replace(';', '\n'), UTF_8)))
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll("feed.toml", cause)
        .hasMessageNotContaining("secret");
  }

  @Test
  void theUriWinsAndEverySettingThatHoldsIsShown() throws IOException {
    FeedConfig config =
        read(
            """
        ticdc-compatible = true
        time-zone = "Asia/Shanghai"
        [sink]
        protocol = "avro"
        schema-registry = "http://127.0.0.1:1"
        encoder-concurrency = 4
        dispatchers = [{matcher = ['a.*'], topic = "{schema}-x", partition = "index_value", target-table = ""}]
        [sink.kafka-config]
        partition-num = 5
        compression = "lz4"
        ca = ""
        properties = {"linger.ms" = 5, batch.size = 100}
        """,
            UTF_8);
    FeedOutput output =
        FeedOutput.of("kafka://127.0.0.1:1/t?partition-num=6&properties.batch.size=200", config);

    assertThat(output.effectiveSettings())
        .containsEntry("sink.kafka-config.partition-num", "6")
        .containsEntry("sink.kafka-config.compression", "lz4")
        .containsEntry("sink.kafka-config.properties.linger.ms", "5")
        .containsEntry("sink.kafka-config.properties.batch.size", "200")
        .containsEntry("sink.kafka-config.codec-config.avro-bigint-unsigned-handling-mode", "long")
        .containsEntry("sink.kafka-config.enable-tls", "false")
        .containsEntry("sink.dispatchers[0].matcher", "[\"a.*\"]")
        .containsEntry("filter.rules", "[\"*.*\"]")
        .containsEntry("gc-ttl", "24h")
        .doesNotContainKey("sink.open.output-old-value");
    TopicRules routes = new TopicRules(config.rules(), "t");
    assertThat(
            List.of(
                routes.routeOf(new TableName("a", "t")).name(),
                routes.routeOf(new TableName("b", "t")).name()))
        .containsExactly("a-x", "t");
    assertThat(output.configNotes())
        .hasSize(2)
        .last()
        .asString()
        .contains("line 7", "so it means table");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "sink.kafka-config.sasl-password = 'hunter2' # or hunter2b",
        "sink.kafka-config.sasl-password = \"\"\"\n\\u0068unter2\"\"\"",
        "sink = {kafka-config = {'sasl-password' = 20242024}}",
        "sink.kafka-config.properties.\"ssl.key.password\" = 'hunter2'",
        "sink.schema-registry = 'https://me:hunter2@127.0.0.1/'",
        "sink.pulsar-config.authentication-token = 'hunter2'",
        "consistent.storage = 's3://b/p?region=r&secret-access-key=hunter2'"
      })
  void aStoredFileKeepsAllButItsSecrets(String line) {
    String rest =
        "\n[[filter.event-filters]]\nmatcher = ['`é\"`.*']\nignore-sql = ['^drop\\s+\t']\n";
    String uri = "kafka://127.0.0.1:1/t?protocol=canal-json";

    String stored = ConfigSecrets.removed(line + rest);

    assertThat(stored).doesNotContain("unter2", "20242024").contains(Redaction.MASK);
    FeedOutput original = FeedOutput.of(uri, FeedConfig.parse("given", line + rest));
    assertThat(FeedOutput.of(uri, FeedConfig.parse("stored", stored)).effectiveSettings())
        .isEqualTo(original.effectiveSettings());
    assertThat(original.effectiveSettings() + " " + original.notes())
        .doesNotContain("unter2", "20242024");
    String referring = "sink.kafka-config.sasl-password = '${env:P}' # kept" + rest;
    assertThat(ConfigSecrets.removed(referring)).isEqualTo(referring);
  }

  @Test
  void aStoredFileHasTheTextThatReleasedRecordsHold() {
    String given =
        """
        [sink.kafka-config]
        sasl-password = 'hunter2'
        [[filter.event-filters]]
        matcher = ['é"']
        ignore-sql = ["a\\t"]
        """;

    assertThat(ConfigSecrets.removed(given))
        .isEqualTo(
            """
            filter.event-filters = [{ignore-sql = ["a\\u0009"], matcher = ["é\\""]}]
            sink.kafka-config.sasl-password = "xxxxx"
            """);
  }

  @Test
  void anEmptyFileGivesAWarning() throws IOException {
    assertThat(read("", UTF_8).notes()).singleElement().asString().contains("every table");
  }

  @Test
  void anUnreadableFile() {
    assertThatThrownBy(() -> read("# café", ISO_8859_1)).hasMessageContaining("Save it as UTF-8");
    assertThatThrownBy(() -> FeedConfig.read(dir)).hasMessageContaining("cannot be read");
    assertThatThrownBy(() -> FeedConfig.read(dir.resolve("no")))
        .hasMessageContaining("cannot be read");
  }

  private FeedConfig read(String text, Charset charset) throws IOException {
    return FeedConfig.read(Files.writeString(dir.resolve("feed.toml"), text, charset));
  }
}
