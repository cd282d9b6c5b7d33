package io.tideline.tikv;

import static com.google.protobuf.ByteString.copyFromUtf8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class KeysTest {
  @ParameterizedTest
  @CsvSource({
    "'', 0000000000000000f7",
    "6d4442, 6d44420000000000fa",
    "0102030405060708, 0102030405060708ff0000000000000000f7",
    "010203040506070809, 0102030405060708ff0900000000000000f8"
  })
  void encodesAsTikvDoes(String raw, String encoded) {
    assertThat(Memcomparable.encode(ByteString.fromHex(raw)))
        .isEqualTo(ByteString.fromHex(encoded));
  }

  @Test
  void encodingKeepsOrderAndRoundTrips() {
    Random random = new Random(1);
    for (int i = 0; i < 2_000; i++) {
      ByteString a = randomKey(random);
      ByteString b = randomKey(random);
      assertThat(Memcomparable.decodeBound(Memcomparable.encode(a))).isEqualTo(a);
      assertThat(
              Integer.signum(
                  KeyRange.ORDER.compare(Memcomparable.encode(a), Memcomparable.encode(b))))
          .isEqualTo(Integer.signum(KeyRange.ORDER.compare(a, b)));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"6d4442", "0102030405060708ff", "010203040506070801"})
  void refusesABoundThatIsNotEncoded(String hex) {
    assertThatThrownBy(() -> Memcomparable.decodeBound(ByteString.fromHex(hex)))
        .isInstanceOf(TikvException.Permanent.class)
        .hasMessageContaining("RawKV");
  }

  @ParameterizedTest
  @CsvSource({"b,f,d,h,d,f", "b,f,a,'',b,f", "b,'',a,d,b,d", "b,f,c,d,c,d", "b,f,b,f,b,f"})
  void intersects(String a, String b, String c, String d, String start, String end) {
    assertThat(range(a, b).intersect(range(c, d))).isEqualTo(range(start, end));
    assertThat(range(c, d).intersect(range(a, b))).isEqualTo(range(start, end));
  }

  @Test
  void aRangeHoldsItsStartButNotItsEnd() {
    assertThat(range("b", "d").contains(copyFromUtf8("b"))).isTrue();
    assertThat(range("b", "d").contains(copyFromUtf8("d"))).isFalse();
    assertThat(range("b", "d").contains(copyFromUtf8("é"))).isFalse();
    assertThat(range("b", "").contains(copyFromUtf8("é"))).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"a,''", "b,b", "c,b"})
  void aBoundedRangeEndsAboveItsStart(String start, String end) {
    assertThatIllegalArgumentException().isThrownBy(range(start, end)::requireBounded);
  }

  private static KeyRange range(String start, String end) {
    return new KeyRange(copyFromUtf8(start), copyFromUtf8(end));
  }

  /** Made of the bytes that padding and markers could be mistaken for. */
  private static ByteString randomKey(Random random) {
    byte[] key = new byte[random.nextInt(20)];
    for (int i = 0; i < key.length; i++) {
      key[i] = (byte) (random.nextInt(3) - 1);
    }
    return ByteString.copyFrom(key);
  }
}
