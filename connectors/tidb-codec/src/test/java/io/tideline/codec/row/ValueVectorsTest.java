package io.tideline.codec.row;

import static io.tideline.codec.Fixtures.KEY;
import static io.tideline.codec.Fixtures.column;
import static io.tideline.codec.Fixtures.decode;
import static io.tideline.codec.Fixtures.hex;
import static io.tideline.codec.Fixtures.rowOf;
import static io.tideline.codec.Fixtures.table;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.codec.CodecException;
import io.tideline.codec.text.TextBuffer;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValueVectorsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          3   | 0  | 0  | c800 | 200
          3   | 0  | 0  | 7fff | -129
          3   | 0  | 0  | 00800000 | 32768
          13  | 96 | 0  | e807 | 2024
          1   | 32 | 0  | c8 | 200
          1   | 0  | 0  | c8 | -56
          3   | 32 | 0  | 00286bee | 4000000000
          5   | 0  | -1 | bffccccccccccccd | 1.8
          5   | 0  | -1 | 4003333333333332 | -1.8
          4   | 0  | -1 | bff19999a0000000 | 1.1
          5   | 0  | -1 | 8000000000000000 | 0
          246 | 0  | 4  | 0e04 810dfb38d204d2 | 1234567890.1234
          246 | 0  | 4  | 0e04 7ef204c72dfb2d | -1234567890.1234
          246 | 0  | 0  | 0100 81 | 1
          246 | 0  | 2  | 0a02 8000000000 | 0.00
          246 | 0  | 2  | 0a02 7fffffffff | 0.00
          246 | 0  | 2  | 0502 7ffffa | -0.05
          246 | 0  | 1  | 0502 7ffffa | -0.1
          246 | 0  | 3  | 0303 81f4 | 0.500
          246 | 0  | 10 | 140a 7fffffff84e52d8b7fff | -123.4500000000
          12  | 0  | 0  | 0000008733e69e19 | 2018-01-19 03:14:07
          11  | 0  | 0  | 00ca9a3b | 00:00:01
          12  | 0  | 6  | 3f420ffb7efff37e | 9999-12-31 23:59:59.999999
          10  | 0  | 0  | 0000000000bab219 | 2024-02-29
          7   | 0  | 3  | 78e001000042b219 | 2024-01-01 00:00:00.123
          10  | 0  | 0  | 00 | 0000-00-00
          10  | 0  | 0  | 000000000000b219 | 2024-00-00
          10  | 0  | 0  | 00000000007caf19 | 2023-02-30
          11  | 0  | 0  | 006a868ef644f5ff | -838:59:59
          11  | 0  | 1  | 009b32e2 | -00:00:00.5
          16  | 32 | 0  | 0102 | 513
          247 | 0  | 0  | 02 | 2
          247 | 0  | 0  | 04 | 0
          248 | 0  | 0  | 05 | 5
          15  | 0  | 0  | e4b8ad | 中
          245 | 0  | 0  | 01 01000000 1c000000 13000000 0300 0c 16000000 6b6579 05 76616c7565 | {"key": "value"}
          245 | 0  | 0  | 01 02000000 21000000 1e000000 0200 20000000 0100 04 00000000 04 01000000 6161 62 | {"aa": null, "b": true}
          245 | 0  | 0  | 03 02000000 1a000000 09 12000000 04 02000000 0100000000000000 | [1, false]
          245 | 0  | 0  | 03 02000000 22000000 01 12000000 03 1a000000 00000000 08000000 00000000 08000000 | [{}, []]
          245 | 0  | 0  | 04 00 | null
          245 | 0  | 0  | 0b 0000000000000840 | 3
          245 | 0  | 0  | 0b 50efe2d6e41a4b44 | 1e+21
          245 | 0  | 0  | 0b 76830df4f521843e | 1.5e-7
          245 | 0  | 0  | 0b 0100000000000000 | 5e-324
          245 | 0  | 0  | 0f 80a0c0b8c8baa01f | "2024-02-29 12:34:56.789000"
          245 | 0  | 0  | 10 80a0c0b8c8baa01f | "2024-02-29 12:34:56.789000"
          245 | 0  | 0  | 0e 0000000000baa01f | "2024-02-29"
          245 | 0  | 0  | 11 00ca9a3b00000000 00000000 | "00:00:01.000000"
          245 | 0  | 0  | 0a ffffffffffffffff | 18446744073709551615
          245 | 0  | 0  | 0d e9 01 39 | "base64:type233:OQ=="
          245 | 0  | 0  | 0c 08 3c 22 0a 08 ff e280a8 | "<\\"\\n\\u0008\\ufffd\\u2028"
          225 | 0  | 0  | 02000000 cdcc8c3f cdcc0c40 | [1.1,2.2]
          """)
  void printsStoredValue(int type, int flags, int scale, String data, String text) {
    assertThat(decode(table(column(1, type, flags, scale)), KEY, rowOf(1, hex(data))))
        .containsExactly(text);
  }

  @ParameterizedTest
  @CsvSource({
    "3, 010203, width",
    "5, 01, width",
    "5, fff0000000000000, not finite",
    "12, 00000000f001b219, out of range",
    "11, ffffffffffffff7f, out of range",
    "246, 0100 8a, digit group",
    "246, 0203 80, precision or scale",
    "246, 0a02 80, length",
    "225, ffffffff, count",
    "245, 05 0100, type code",
    "245, 03 ffffffff 08000000, ends early",
    // An array that holds itself, and one whose elements share a body.
    "245, 03 01000000 0d000000 03 00000000, ends early",
    "245, 03 02000000 14000000 0c 12000000 0c 12000000 0161, ends early"
  })
  void namesTheColumnOfACorruptValue(int type, String data, String cause) {
    assertThatThrownBy(() -> decode(table(column(1, type, 0)), KEY, rowOf(1, hex(data))))
        .isInstanceOf(CodecException.class)
        .hasMessageContainingAll("column `c1` of table `t`", cause);
  }

  @Test
  void readsJsonAsDeepAsTidbAllowsAndNoneThatWouldOverflowTheStack() {
    assertThat(decode(table(column(1, 245, 0)), KEY, nestedArrays(100)))
        .containsExactly("[".repeat(100) + "]".repeat(100));
    assertThatThrownBy(() -> decode(table(column(1, 245, 0)), KEY, nestedArrays(20_000)))
        .hasMessageContaining("nested too deeply");
  }

  @Test
  void floatsReadBackExactly() {
    Random random = new Random(1);
    TextBuffer text = new TextBuffer();
    for (int i = 0; i < 5000; i++) {
      double wide = Double.longBitsToDouble(random.nextLong(0x7ff0000000000000L) >> (i % 63));
      float narrow = Float.intBitsToFloat(random.nextInt(0x7f800000) >> (i % 31));
      text.clear();
      FloatText.appendDouble(wide, text);
      assertThat(Double.parseDouble(text.toString())).isEqualTo(wide);
      text.clear();
      FloatText.appendFloat(narrow, text);
      assertThat(Float.parseFloat(text.toString())).isEqualTo(narrow);
    }
  }

  private static byte[] nestedArrays(int depth) {
    StringBuilder data = new StringBuilder("03");
    for (int inside = depth - 1; inside > 0; inside--) {
      data.append(String.format("01000000%08x030d000000", Integer.reverseBytes(13 * inside + 8)));
    }
    return rowOf(1, hex(data + "00000000 08000000"));
  }
}
