package io.tideline.mysql.progress;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ParkedTest {
  private static final Parked ORDERS =
      new Parked(10, Parked.Phase.TABLE, Set.of("`shop`.`orders`"));

  @ParameterizedTest
  @CsvSource({
    "11, TABLE, `shop`.`orders`, true",
    "11, TABLE, `shop`.`other`, false",
    "11, DATABASE, `shop`, true",
    "11, DATABASE, `other`, false",
    "11, TABLE, *, true",
    "10, FOLLOWS_ANOTHER_NAME, `shop`.`orders`, true",
    "10, TABLE, `shop`.`orders`, false",
    "9, VIEW, `shop`.`orders`, false"
  })
  void aDdlWaitsOnlyForEarlierWorkOnItsNames(
      long ts, Parked.Phase phase, String name, boolean waits) {
    Parked ddl = new Parked(ts, phase, Set.of(name));

    assertThat(ddl.mustFollow(ORDERS)).isEqualTo(waits);
    assertThat(waits && ORDERS.mustFollow(ddl)).isFalse();
  }
}
