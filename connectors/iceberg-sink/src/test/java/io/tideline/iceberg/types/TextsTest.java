package io.tideline.iceberg.types;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class TextsTest {
  @Test
  void utf8StaysAsItIs() {
    for (String text :
        List.of("", "abc", "é漢😀", Character.toString(0xFFFD), Character.toString(0x10FFFF))) {
      assertThat(of(text.getBytes(UTF_8))).isEqualTo(text);
    }
  }

  @Test
  void anyBytesCanBeToldFromTheirText() {
    Random random = new Random(1);
    byte[] alphabet = HexFormat.of().parseHex("41e9c3a9f48fba80efbfbdeda0");
    for (int i = 0; i < 5000; i++) {
      byte[] bytes = new byte[random.nextInt(9)];
      for (int at = 0, next = 0; at < bytes.length; at++) {
        next = random.nextBoolean() ? next + 1 : random.nextInt(alphabet.length);
        bytes[at] = alphabet[next % alphabet.length];
      }
      ByteArrayOutputStream back = new ByteArrayOutputStream();
      of(bytes)
          .codePoints()
          .forEach(
              point ->
                  back.writeBytes(
                      point >= 0x10FE80 && point <= 0x10FEFF
                          ? new byte[] {(byte) point}
                          : Character.toString(point).getBytes(UTF_8)));

      assertThat(back.toByteArray()).isEqualTo(bytes);
    }
  }

  private static String of(byte[] bytes) {
    return Texts.of(bytes, 0, bytes.length);
  }
}
