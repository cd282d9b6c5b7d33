package io.tideline.tikv.feed;

import static com.google.protobuf.ByteString.copyFromUtf8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.tikv.KeyRange;
import org.junit.jupiter.api.Test;

class PartsTest {
  private static final KeyRange WHOLE = new KeyRange(copyFromUtf8("a"), copyFromUtf8("z"));

  private final Parts parts = new Parts();
  private final Parts.Halves first = parts.split(parts.whole(WHOLE, 10), copyFromUtf8("h"));
  private final Parts.Halves second = parts.split(first.upper(), copyFromUtf8("p"));
  private final Part low = first.lower();
  private final Part middle = second.lower();
  private final Part high = second.upper();

  @Test
  void theSlowestPartCountsEvenWhileVacant() {
    parts.vacate(middle);
    parts.advance(low, 30);
    parts.advance(high, 20);
    assertThat(parts.resolvedTs()).isEqualTo(10);

    parts.advance(parts.claim(middle), 40);
    assertThat(parts.resolvedTs()).isEqualTo(20);
  }

  @Test
  void aPartNeverGoesBack() {
    assertThat(parts.advance(low, 9)).isFalse();
    assertThat(parts.resolvedTs()).isEqualTo(10);
  }

  @Test
  void vacantNeighboursJoinAtTheirLowestTs() {
    parts.advance(low, 30);
    parts.advance(middle, 40);
    parts.advance(high, 20);
    parts.vacate(low);
    parts.vacate(middle);
    parts.vacate(high);

    Part joined = parts.claim(middle);

    assertThat(joined.range).isEqualTo(WHOLE);
    assertThat(joined.resolvedTs).isEqualTo(20);
    assertThat(parts.claim(low)).isNull();
    assertThat(parts.claim(high)).isNull();
    parts.advance(joined, 50);
    assertThat(parts.resolvedTs()).isEqualTo(50);
  }

  @Test
  void partsDoNotJoinAcrossOneThatIsServed() {
    parts.vacate(low);
    parts.vacate(high);
    assertThat(parts.claim(high)).isSameAs(high);
    assertThat(parts.claim(low)).isSameAs(low);
  }
}
