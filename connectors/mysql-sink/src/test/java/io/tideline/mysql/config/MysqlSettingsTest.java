package io.tideline.mysql.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.core.destination.SinkConfig;
import io.tideline.core.rules.TableRules;
import io.tideline.core.settings.RawSetting;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MysqlSettingsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      mysql://root:123456@127.0.0.1:3306/                      | root   | 127.0.0.1 | 3306 | false
      mysql://root@db:3306                                     | root   | db        | 3306 | false
      tidb://root:@db-0.tidb_peer.svc/                         | root   | db-0.tidb_peer.svc | 4000 | false
      mysql://db/?time-zone=                                   | root   | db        | 4000 | false
      MySQL+SSL://a%40b.c:x@[::1]:3307/ignored?safe-mode=true  | a@b.c  | ::1       | 3307 | true
      tidb+ssl://a@b:x@db:4000?                                | a@b    | db        | 4000 | true
      mysql://u:x@db:1/?ssl-ca=/etc/a%40b.pem                  | u      | db        | 1    | true
      """)
  void ticdcsUris(String uri, String user, String host, int port, boolean tls) {
    MysqlSettings.Access access = parse(uri).access();
    assertThat(List.of(access.user(), access.host(), access.port(), access.tls()))
        .containsExactly(user, host, port, tls);
  }

  @Test
  void theUriComesBeforeTheFileAndEmptyValuesCountAsNone() {
    MysqlSettings settings =
        parse(
            "mysql://db/?worker-count=9999&max-txn-row=&tidb-txn-mode=Pessimistic&time-zone=Asia%2FShanghai&cache-prep-stmts=false",
            "sink.mysql-config.worker-count",
            "3",
            "sink.mysql-config.max-txn-row",
            "7",
            "sink.mysql-config.ssl-ca",
            "",
            "sink.mysql-config.read-timeout",
            "1m30s",
            "sink.transaction-atomicity",
            "table",
            "enable-sync-point",
            "true",
            "sync-point-interval",
            "5m");
    assertThat(settings.workers()).isEqualTo(1024);
    assertThat(settings.maxTxnRows()).isEqualTo(7);
    assertThat(settings.optimistic()).isFalse();
    assertThat(settings.wholeTransactions()).isTrue();
    assertThat(settings.access().tls()).isFalse();
    assertThat(settings.access().readTimeout()).hasSeconds(90);
    assertThat(settings.syncpoints())
        .isEqualTo(new MysqlSettings.Syncpoints(Duration.ofMinutes(5), Duration.ofDays(1)));
    assertThat(settings.notes())
        .containsExactly(
            "sink URI: time-zone has no effect here.",
            "sink URI: cache-prep-stmts has no effect here.");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      s3cret          | s3cret
      s3cret@x        | s3cret@x
      s3cret:/?#&=+[] | s3cret:/?#&=+[]
      s3cret%40%25%20. | s3cret@% .
      s3cret茶%E8%8C%B6 | s3cret茶茶
      :s3cret://a@b   | :s3cret://a@b
      $s3cret{        | $s3cret{
      """)
  void aPasswordArrivesWholeAndIsShownNowhere(String written, String meant) {
    String uri = "mysql://u:" + written + "@db:3306/?worker-count=2";
    MysqlSettings settings = parse(uri);
    assertThat(Objects.requireNonNull(settings.access().password()).reveal()).isEqualTo(meant);
    assertThat(settings.toString()).doesNotContain("s3cret");
    assertThat(MysqlUri.withoutSecrets(uri)).isEqualTo("mysql://u:xxxxx@db:3306/?worker-count=2");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "mysql://u:${env:PW}@db/",
        "mysql://u:%24%7Bfile%3A/run/pw%7D@db/",
        "mysql://u:${file:/run/a@b}@db:1/",
        "mysql://u:@db:3306/",
        "mysql://u@[::1]:3306?timeout=1s",
        "mysql://[::1]/",
        "mysql://db:3306"
      })
  void aUriWithoutALiteralPasswordIsStoredAsItIs(String uri) {
    assertThat(parse(uri).notes()).isEmpty();
    assertThat(MysqlUri.withoutSecrets(uri)).isEqualTo(uri);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      mysql://u:s3cret                            | write it as
      mysql://u:s3cret/db:3306                    | write it as
      mysql://u:s3cret@                           | write it as
      mysql://u:s3cret@a:1,b:2/                   | with one host
      mysql://u:s3cret@tcp(db:3306)/              | write it as
      mysql://u:s3cret@db:65536/                  | write it as
      mysql://u:s3cret@db/?ssl-ca=/etc/me@work    | %40 for an @ in a parameter
      mysql://u:s3cret%zz@db/                     | write %25
      mysql://u:s3cret${env:PW}@db/               | as a whole
      mysql://${env:USER}:s3cret@db/              | only the password
      mysql://u@db/?password=s3cret               | unknown parameter 'password'
      mysql://u:s3cret@db/?workercount=1          | did you mean worker-count?
      mysql://u:s3cret@db/?worker-count=0         | worker-count must be a whole number
      mysql://u:s3cret@db/?timeout=5              | such as 10s
      mysql://u:s3cret@db/?timeout=1s&timeout=2s  | given twice
      mysql://u:s3cret@db/?ssl-cert=a.pem         | give both or neither
      mysql://u:s3cret@db/?protocol=canal-json    | takes no protocol
      mysql://u:s3cret@db/?dry-run=true           | blackhole://
      """)
  void aBadUriIsRefusedWithoutItsPassword(String uri, String advice) {
    assertThatThrownBy(() -> parse(uri))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(advice)
        .hasMessageNotContaining("s3cret")
        .hasNoCause();
    assertThat(MysqlUri.withoutSecrets(uri)).doesNotContain("s3cret");
  }

  @Test
  void syncpointsKeepTicdcsLimits() {
    assertThatThrownBy(
            () -> parse("mysql://db/", "enable-sync-point", "true", "sync-point-interval", "29s"))
        .hasMessage("sync-point-interval must be a duration of at least \"30s\"");
  }

  private static MysqlSettings parse(String uri, String... keysAndValues) {
    Map<String, RawSetting> values = new HashMap<>();
    for (int i = 0; i < keysAndValues.length; i += 2) {
      values.put(keysAndValues[i], new RawSetting(keysAndValues[i + 1], keysAndValues[i]));
    }
    return MysqlSettings.parse(uri, new SinkConfig(values, TableRules.NONE));
  }
}
