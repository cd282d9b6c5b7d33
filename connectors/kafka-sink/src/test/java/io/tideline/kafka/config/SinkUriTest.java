package io.tideline.kafka.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SinkUriTest {
  private static final String BASE = "kafka://127.0.0.1:9092/t?protocol=canal-json";

  @Test
  void hasDefaults() {
    assertThat(SinkUri.parse("kafka://127.0.0.1:9092/t", "canal-json"))
        .isEqualTo(
            new SinkUri(
                "127.0.0.1:9092",
                "t",
                null,
                null,
                true,
                10485760,
                "none",
                false,
                true,
                "t",
                Duration.ofMinutes(15),
                Duration.ofSeconds(10),
                List.of()));
  }

  @Test
  void readsEveryParameter() {
    String uri =
        "kafka://localhost:1,[::1]:2/a.b_c-d?protocol=canal-json&partition-num=6"
            + "&replication-factor=3&auto-create-topic=false&max-message-bytes=1000"
            + "&compression=LZ4&enable-tidb-extension=true&send-ddl=0&ddl-topic=d%64l"
            + "&transaction-timeout=1h30m&dial-timeout=1.5s&kafka-version=2.4.0"
            + "&required-acks=-1&enable-tls=false&content-compatible=false";
    assertThat(SinkUri.parse(uri, "avro"))
        .isEqualTo(
            new SinkUri(
                "localhost:1,[::1]:2",
                "a.b_c-d",
                6,
                (short) 3,
                false,
                1000,
                "lz4",
                true,
                false,
                "ddl",
                Duration.ofMinutes(90),
                Duration.ofMillis(1500),
                List.of("sink URI: kafka-version has no effect in Tideline and is ignored")));
  }

  @ParameterizedTest
  @CsvSource({
    "mysql://root:secret@localhost:3306/, must start with kafka://",
    "kafka+ssl://localhost:9092/t, kafka+ssl is not supported",
    "kafka://me:secret@localhost:9092/t, user or password",
    "kafka://me:secret/x@localhost:9092/t, user or password",
    "kafka://me:secret?x@localhost:9092/t, host:port",
    "kafka://localhost/t, host:port",
    "kafka://localhost:70000/t, host:port",
    "kafka://localhost:9092?protocol=canal-json, the topic is missing",
    "kafka://localhost:9092/t&sasl-password=secret, not a Kafka topic name",
    "kafka://localhost:9092/t, add protocol=canal-json",
    "kafka://localhost:9092/t?protocol=avro, use protocol=canal-json",
    "&partiton-num=3, 'partiton-num''; did you mean partition-num?'",
    "&sasl-password:secret, did you mean sasl-password?",
    "&sasl-password=a&secret, sasl-password is not supported",
    "&sasl-gssapi-password=secret, sasl-gssapi-password is not supported",
    "&sasl-password=secret%, write %25",
    "&enable-tls=true, enable-tls is not supported",
    "&content-compatible=true, content-compatible is not supported",
    "&required-acks=1, required-acks must be -1",
    "&partition-num=0, partition-num must be a whole number",
    "&replication-factor=40000, from 1 to 32767",
    "&send-ddl=yes, send-ddl must be true or false",
    "&compression=brotli, 'one of none, gzip'",
    "&dial-timeout=5s;sasl-password=secret, dial-timeout must be a duration",
    "&transaction-timeout=0s, transaction-timeout must be a duration",
    "&ddl-topic=, ddl-topic is missing",
    "&protocol=canal-json, protocol is given twice"
  })
  void explainsWithoutShowingSecrets(String uri, String explanation) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SinkUri.parse(uri.startsWith("&") ? BASE + uri : uri, null))
        .withMessageContaining(explanation)
        .withMessageNotContaining("secret")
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
