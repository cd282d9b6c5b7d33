package io.tideline.job.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.core.settings.BadInputException;
import java.time.ZoneOffset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobArgumentsTest {
  @Test
  void takesTicdcsSpellings() {
    JobArguments arguments =
        parse("--pd=http://pd1:2379/,[::1]:2380 --sink-uri u --changefeed-id a-1 --start-ts 42");

    assertThat(arguments.access().pdAddresses()).containsExactly("pd1:2379", "[::1]:2380");
    assertThat(arguments.sinkUri()).isEqualTo("u");
    assertThat(arguments.feedId()).isEqualTo("a-1");
    assertThat(arguments.range().resolve(99, ZoneOffset.UTC, false).startTs()).isEqualTo(42);
    assertThat(arguments.access().tls()).isNull();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --sink-uri u --changefeed-id a | --pd is missing
          --pd p:1 --changefeed-id a | --sink-uri is missing
          --pd p:1 --sink-uri u | --changefeed-id is missing
          --pd p --sink-uri u --changefeed-id a | host:port
          --pd p:70000 --sink-uri u --changefeed-id a | host:port
          --pd user:secret@p:1 --sink-uri u --changefeed-id a | host:port
          --pd https://p:1 --sink-uri u --changefeed-id a | TLS
          --pd p:1 --sink-uri u --changefeed-id a.b | letters and digits
          --pd p:1 --sink-url=kafka://secret@k | Did you mean --sink-uri?
          --pd p:1 kafka://secret@k | without a flag
          --sink-uri secret --sink-uri secret | stands once
          --pd | exactly one value
          """)
  void refusesWithoutQuotingValues(String line, String cause) {
    assertThatThrownBy(() -> parse(line))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(cause)
        .hasMessageNotContaining("secret");
  }

  private static JobArguments parse(String line) {
    return JobArguments.parse(line.split(" "));
  }
}
