package io.tideline.clienttests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.simulator.core.Sent;
import io.tideline.tikv.pd.BehindGcException;
import io.tideline.tikv.pd.ServiceSafePoint;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ClientSafePointTest extends ClusterCase {
  private static final Duration TTL = Duration.ofMinutes(1);

  private ServiceSafePoint point;

  @BeforeEach
  void createPoint() {
    point = new ServiceSafePoint(cluster.pd(), "feed");
  }

  @Test
  void keepsHistoryReadableUntilReleased() {
    long position = insert(1);
    assertThat(point.hold(position, position, TTL)).isEqualTo(position);
    long deleted = sim.begin().delete(table, 1).commit();

    assertThat(sim.gc().collect()).isEqualTo(position);
    assertThat(assertSnapshot(table, position)).isOne();
    assertComplete(follow(table, position), 1);

    point.release();
    assertThat(sim.gc().servicePoints()).isEmpty();
    assertThat(sim.gc().collect()).isGreaterThan(deleted);
  }

  @Test
  void noticesThatPdSilentlyStoredNothing() {
    long position = sim.now();
    sim.gc().decide(Duration.ZERO);
    assertThat(sim.gc().safePoint()).isZero();

    assertThatThrownBy(() -> point.hold(position, position, TTL))
        .isInstanceOf(BehindGcException.class)
        .hasMessageContaining(Long.toString(position));
    assertThat(sim.sent(Sent.SAFE_POINT_IGNORED)).isOne();
    assertThat(sim.gc().servicePoints()).isEmpty();
  }

  @Test
  void settlesForPdsMinimumIfThatStillProtectsThePosition() {
    long wanted = sim.now();
    long minimum = sim.gc().decide(Duration.ZERO);

    assertThat(point.hold(wanted, minimum, TTL)).isEqualTo(minimum);
    assertThat(sim.gc().servicePoints()).isEqualTo(Map.of("feed", minimum));
  }

  @Test
  void doesNotTakeARateLimitedReplyForSuccess() {
    long position = sim.now();
    sim.gc().collect();
    faults.pdHeaderErrors(3);
    assertThatThrownBy(() -> point.hold(position, position, TTL))
        .isInstanceOf(BehindGcException.class);
  }

  @Test
  void renewsItsTimeToLiveEvenWhenAskedToGoBack() {
    long earlier = sim.now();
    long position = sim.now();
    point.hold(position, position, TTL);
    sim.gc().collect();
    sim.advanceClock(Duration.ofSeconds(40));

    assertThat(point.hold(earlier, position, TTL)).isEqualTo(position);
    assertThat(sim.gc().timeToLive("feed")).isGreaterThan(Duration.ofSeconds(30));
  }

  @Test
  void anExpiredEntryCannotBeRenewedOnceGcHasMovedOn() {
    long position = sim.now();
    point.hold(position, position, TTL);
    sim.gc().collect();
    sim.advanceClock(TTL.multipliedBy(2));

    assertThatThrownBy(() -> point.hold(position, position, TTL))
        .isInstanceOf(BehindGcException.class);
  }
}
