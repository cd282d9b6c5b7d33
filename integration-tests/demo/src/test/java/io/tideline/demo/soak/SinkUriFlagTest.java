package io.tideline.demo.soak;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SinkUriFlagTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          blackhole://                        | no reader for blackhole://
          tidb://root:SECRET@127.0.0.1:1/     | no reader for tidb://
          root:SECRET@127.0.0.1               | must be kafka://, iceberg://, file://, mysql:// or
          iceberg://?token=SECRET             | Give just iceberg://
          file:///var/feed?protocol=csv       | Give just file://
          file://?protocol=avro               | Give just file://
          kafka://127.0.0.1:1/topic           | Give just kafka://
          mysql://127.0.0.1:1/                | must name a server as
          mysql://root:SECRET@127.0.0.1:1/db  | no database
          mysql://root:SECRET/2@127.0.0.1:1/  | percent-encoded
          mysql://root:SECRET%@127.0.0.1:1/   | percent-encoded
          mysql://root:SECRET@127.0.0.1:99999 | must name a server as
          """)
  void aUriThatCannotBeTestedIsRefusedWithoutItsPassword(String uri, String reason) {
    assertThatThrownBy(() -> SinkUriFlag.parse(uri, null))
        .hasMessageContaining(reason)
        .hasMessageNotContaining("SECRET");
  }

  @Test
  void theServerProgramMustExistAndBeNeeded(@TempDir Path dir) {
    assertThatThrownBy(() -> SinkUriFlag.parse("mysql://", dir.resolve("mysqld")))
        .hasMessageContaining("Install mariadb-server");
    assertThatThrownBy(() -> SinkUriFlag.parse("kafka://", dir))
        .hasMessageContaining("--mysqld is only for");
  }

  @Test
  void theReplayLineHoldsNoPassword() {
    assertThat(SinkUriFlag.replay("kafka://")).isEmpty();
    assertThat(SinkUriFlag.replay("file://?protocol=csv"))
        .isEqualTo(" --sink-uri 'file://?protocol=csv'");
    assertThat(SinkUriFlag.replay("mysql://")).isEqualTo(" --sink-uri mysql://");
    assertThat(SinkUriFlag.replay("mysql://root:SECRET@127.0.0.1:1/")).isEqualTo(" --sink-uri URI");
  }
}
