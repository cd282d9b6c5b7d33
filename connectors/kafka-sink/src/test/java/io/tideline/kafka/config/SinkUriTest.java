package io.tideline.kafka.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.core.destination.SinkConfig;
import io.tideline.core.rules.TableRules;
import io.tideline.core.settings.CredentialException;
import io.tideline.core.settings.GoDuration;
import io.tideline.core.settings.RawSetting;
import io.tideline.core.settings.Spelling;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SinkUriTest {
  private static final String BASE = "kafka://127.0.0.1:9092/t?protocol=canal-json";

  @Test
  void debeziumForTicdcsConsumersPointsToSendDdlUntilThatIsGiven() {
    SinkConfig compatible =
        new SinkConfig(
            Map.of(Parameter.TICDC_COMPATIBLE.key(), new RawSetting("true", "ticdc-compatible")),
            TableRules.NONE);
    String uri = "kafka://127.0.0.1:1/rows?protocol=debezium";

    assertThat(SinkSettings.parse(uri, compatible).notes())
        .singleElement()
        .asString()
        .contains("classic", "send-ddl=false");
    assertThat(SinkSettings.parse(uri + "&send-ddl=true", compatible).notes()).isEmpty();
    SinkSettings rowsOnly = SinkSettings.parse(uri + "&send-ddl=false", compatible);
    assertThat(rowsOnly.notes()).isEmpty();
    assertThat(rowsOnly.topics().sendDdl()).isFalse();
  }

  @Test
  void hasDefaults() {
    SinkSettings settings = parse(BASE);

    assertThat(settings.topics())
        .isEqualTo(new TopicSettings("t", null, null, true, true, null, null));
    assertThat(settings.client())
        .isEqualTo(
            new ClientSettings(
                "127.0.0.1:9092",
                true,
                10485760,
                "none",
                Duration.ofMinutes(15),
                Duration.ofSeconds(10),
                null,
                new Security(null, null),
                Map.of()));
    assertThat(settings.format().tidbExtension()).isFalse();
    assertThat(settings.notes()).isEmpty();
  }

  @Test
  void readsTheProducersParameters() {
    SinkSettings settings =
        parse(
            "kafka://localhost:1,[::1]:2/a.b_c-d?protocol=canal-json&partition-num=6"
                + "&replication-factor=3&auto-create-topic=false&max-message-bytes=1000"
                + "&compression=LZ4&enable-tidb-extension=true&ddl-topic=d%64l"
                + "&transaction-timeout=1h30m&dial-timeout=1.5s&kafka-version=2.4.0"
                + "&required-acks=1&enable-tls=false&content-compatible=false&kafka-client-id=me&delivery=at-least-once&debezium-disable-schema=true");

    assertThat(settings.topics())
        .isEqualTo(new TopicSettings("a.b_c-d", 6, (short) 3, false, true, "ddl", null));
    assertThat(settings.client())
        .isEqualTo(
            new ClientSettings(
                "localhost:1,[::1]:2",
                false,
                1000,
                "lz4",
                Duration.ofMinutes(90),
                Duration.ofMillis(1500),
                "me",
                new Security(null, null),
                Map.of()));
    assertThat(settings.format().tidbExtension()).isTrue();
    assertThat(settings.notes())
        .allMatch(note -> note.contains("has no effect"))
        .map(note -> note.split(" ", -1)[2])
        .containsExactly("kafka-version", "debezium-disable-schema", "required-acks");
    assertThat(parse(BASE + "&send-ddl=0").topics().sendDdl()).isFalse();
  }

  @Test
  void filesAndTheSslSchemeTurnTlsOn() {
    assertThat(parse(BASE + "&ca=/a").client().security().tls())
        .isEqualTo(new Security.Tls("/a", null, null, true));
    assertThat(parse(BASE.replace("kafka:", "kafka+ssl:")).client().security().tls().isStock())
        .isTrue();
    assertThat(
            parse(BASE.replace("kafka:", "kafka+ssl:") + "&enable-tls=false")
                .client()
                .security()
                .tls())
        .isNull();
  }

  @Test
  void aLiteralSecretIsWarnedOfAndNeverShown() {
    String uri =
        BASE.replace("canal-json", "avro")
            + "&sasl-mechanism=PLAIN&sasl-user=me&sasl%2dpassword=hunter%262"
            + "&schema-registry=http://me:hunter2@127.0.0.1:1/api/&enable-tls=true&properties.ssl.key.password=hunter2";
    SinkSettings settings = parse(uri);

    assertThat(settings.client().security().sasl().password().reveal()).isEqualTo("hunter&2");
    assertThat(settings.format().avro().registry().url()).isEqualTo("http://127.0.0.1:1/api");
    assertThat(settings.notes()).hasSize(3).allMatch(note -> note.contains("is a literal secret"));
    assertThat(settings.toString()).doesNotContain("hunter");
    assertThat(SinkUri.withoutSecrets(uri))
        .doesNotContain("hunter")
        .contains("sasl-password=xxxxx");
    SinkSettings stored = parse(SinkUri.withoutSecrets(uri));
    assertThat(stored.effective()).isEqualTo(settings.effective());
    assertThatThrownBy(stored.client().security().sasl().password()::reveal)
        .hasMessageContaining("Give it again");
  }

  @Test
  void aReferenceIsLookedUpOnlyWhenAsked(@TempDir Path dir) throws IOException {
    Path file = dir.resolve("password");
    String uri =
        BASE
            + "&sasl-mechanism=scram-sha-512&sasl-user=${env:PATH}&sasl-password=${file:"
            + file
            + "}";
    SinkSettings settings = parse(uri);
    Security.Sasl sasl = settings.client().security().sasl();

    assertThat(settings.notes()).isEmpty();
    assertThat(SinkUri.withoutSecrets(uri)).isEqualTo(uri);
    assertThat(sasl.user().reveal()).isEqualTo(System.getenv("PATH"));
    assertThatThrownBy(sasl.password()::reveal)
        .isInstanceOf(CredentialException.class)
        .hasMessageContaining(file.toString());
    Files.writeString(file, " a b \r\n");
    assertThat(sasl.password().reveal()).isEqualTo(" a b ");
  }

  private static SinkSettings parse(String uri) {
    return SinkSettings.parse(uri, SinkConfig.EMPTY);
  }

  @ParameterizedTest
  @CsvSource({
    "mysql://root:hunter2@localhost:3306/, must start with kafka://",
    "kafka://me:hunter2@localhost:9092/t, user or password",
    "kafka://me:hunter2/x@localhost:9092/t, user or password",
    "kafka://me:hunter2?x@localhost:9092/t, host:port",
    "kafka://localhost/t, host:port",
    "kafka://localhost:70000/t, host:port",
    "kafka://localhost:9092?protocol=canal-json, the topic is missing",
    "kafka://localhost:9092/t&sasl-password=hunter2, not a Kafka topic name",
    "kafka://localhost:9092/t, add protocol=canal-json",
    "kafka://localhost:9092/t?protocol=avro, avro needs schema-registry",
    "kafka://localhost:9092/t?protocol=craft, protocol craft is not supported",
    "kafka://localhost:9092/t?protocol=simple&encoding-format=xml, 'must be one of json, avro'",
    "kafka://localhost:9092/t?protocol=avro&schema-registry=me:hunter2@x, must be http",
    "&partiton-num=3, 'partiton-num''; did you mean partition-num?'",
    "&sasl-password:hunter2, did you mean sasl-password?",
    "&sasl-password=a&hunter2, write %26",
    "&sasl-gssapi-password=hunter2, sasl-gssapi-password is not supported",
    "&sasl-password=hunter2%, write %25",
    "&enable-tls=false&ca=/a, enable-tls is false",
    "&cert=/a, give both cert and key",
    "&cert=/a&key=-----BEGIN hunter2, must be the path",
    "&sasl-mechanism=plain&sasl-password=hunter2, needs sasl-user",
    "&sasl-mechanism=gssapi, gssapi is not supported",
    "&sasl-mechanism=plain&sasl-user=a&sasl-password=${vault:hunter2}, must be ${env:NAME}",
    "&properties.acks=1, acks cannot be set",
    "&properties.enable.idempotence=false, cannot be set",
    "&properties.lingr.ms=1, The nearest is linger.ms",
    "&properties.linger.ms=hunter2, must be of type LONG",
    "&properties.max.in.flight.requests.per.connection=6, at most 5",
    "&ca=/a&properties.ssl.truststore.location=/b, conflicts with",
    "&ticdc-compatible=true, belongs in the config file",
    "&required-acks=2, required-acks must be",
    "&partition-num=0, partition-num must be a whole number",
    "&replication-factor=40000, from 1 to 32767",
    "&send-ddl=yes, send-ddl must be true or false",
    "&compression=brotli, 'one of none, gzip'",
    "&dial-timeout=5s;sasl-password=hunter2, dial-timeout must be a duration",
    "&transaction-timeout=0s, transaction-timeout must be a duration",
    "&ddl-topic=, ddl-topic is missing",
    "&protocol=canal-json, protocol is given twice"
  })
  void explainsWithoutShowingSecrets(String uri, String explanation) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> parse(uri.startsWith("&") ? BASE + uri : uri))
        .withMessageContaining(explanation)
        .withMessageNotContaining("hunter2")
        .withNoCause();
  }

  @ParameterizedTest
  @CsvSource({"0, PT0S", "-1.5h, PT-90M", "+2m.5s, PT120.5S", "1ms2us3µs4ns, PT0.001005004S"})
  void readsGoDurations(String text, Duration expected) {
    assertThat(GoDuration.parse(text)).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "10", "1d", "s", "1s ", "1h-2m", "9999999h"})
  void refusesOtherDurations(String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> GoDuration.parse(text))
        .withMessageContaining("'" + text + "'");
  }

  @Test
  void suggestsTheNearestName() {
    assertThat(Spelling.nearest("GC_TTL", List.of("gc-retention", "gc-ttl", "rules")))
        .isEqualTo("gc-ttl");
  }
}
