package io.tideline.tikv.pd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.tideline.proto.Etcd;
import io.tideline.tikv.TikvException;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ServiceEntryTest {
  @Test
  void numbersAreExactUpToALongAndCappedBeyondIt() {
    assertThat(
            parse(
                "{\"service_id\":\"a\",\"expired_at\":1700000000,\"safe_point\":445644800000000001}"))
        .isEqualTo(
            new ServiceEntry("a", 445644800000000001L, Instant.ofEpochSecond(1700000000), 7));
    assertThat(parse("{\"safe_point\": 18446744073709551615, \"expired_at\": 9223372036854775807}"))
        .isEqualTo(new ServiceEntry("a", Long.MAX_VALUE, Instant.MAX, 7));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "{\"expired_at\":1,",
        "{\"expired_at\":1}",
        "{\"expired_at\":1,\"safe_point\":-1}",
        "{\"expired_at\":1,\"safe_point\":1.5}",
        "{\"expired_at\":1,\"safe_point\":\"1\"}"
      })
  void anotherFormIsRefused(String json) {
    assertThatThrownBy(() -> parse(json))
        .isInstanceOf(TikvException.Permanent.class)
        .hasMessageContaining("Upgrade Tideline");
  }

  private static ServiceEntry parse(String json) {
    return ServiceEntry.parse(
        Etcd.KeyValue.newBuilder()
            .setKey(ByteString.copyFromUtf8("/service/a"))
            .setValue(ByteString.copyFromUtf8(json))
            .setCreateRevision(7)
            .build(),
        "/service/");
  }
}
