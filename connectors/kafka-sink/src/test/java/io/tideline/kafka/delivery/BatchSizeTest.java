package io.tideline.kafka.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.codec.filter.TableFilter;
import io.tideline.core.destination.SinkConfig;
import io.tideline.core.rules.Dispatcher;
import io.tideline.core.rules.TableRules;
import io.tideline.core.settings.RawSetting;
import io.tideline.kafka.config.SinkSettings;
import io.tideline.kafka.format.Topic;
import java.net.URI;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BatchSizeTest {
  private static final String URI = "kafka://127.0.0.1:1/rows?protocol=canal-json";

  @ParameterizedTest
  @CsvSource({
    "'', 3, 1048588, 500000",
    "'', 32, 1048588, 262144",
    "'', 1000, 1048588, 131072",
    "'', 3, 200000, 200000",
    "'', 3, 4000, 131072",
    "&max-message-bytes=300000, 3, 2147483647, 300000",
    "&compression=lz4, 3, 1048588, 131072",
    "&properties.buffer.memory=200000, 3, 1048588, 131072"
  })
  void growsOnlyAsFarAsTheBufferAndTheTopicAllow(
      String parameters, int partitions, int topicLimit, int bytes) {
    SinkSettings settings = SinkSettings.parse(URI + parameters, SinkConfig.EMPTY);

    assertThat(BatchSize.of(settings, List.of(new Topic("rows", partitions, topicLimit))))
        .isEqualTo(bytes);
  }

  @Test
  void staysUsualWhileThePartitionsAreUnknown() {
    Dispatcher byTable =
        new Dispatcher(
            TableFilter.parse(List.of("*.*"), false),
            new RawSetting("{table}", "topic"),
            Dispatcher.By.TABLE,
            null,
            List.of());
    SinkConfig file =
        new SinkConfig(Map.of(), new TableRules(List.of(byTable), List.of(), List.of()));

    assertThat(BatchSize.of(SinkSettings.parse(URI, file), List.of(new Topic("rows", 1, 1 << 20))))
        .isEqualTo(131072);
    assertThat(BatchSize.of(SinkSettings.parse(URI, SinkConfig.EMPTY), List.of()))
        .isEqualTo(131072);
  }
}
