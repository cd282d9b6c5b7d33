package io.tideline.mysql.verify;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.codec.schema.SqlType;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SpellingsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          DECIMAL  | 10.50               | 10.5000                    | true
          DECIMAL  | 10                  | 10.00                      | true
          DECIMAL  | 10                  | 100                        | false
          DECIMAL  | 10.0                | 1                          | false
          DECIMAL  | 0.05                | 0.5                        | false
          DATETIME | 2026-01-31 10:00:00 | 2026-01-31 10:00:00.000000 | true
          TIME     | -00:00:00.10        | 00:00:00.10                | false
          VARCHAR  | 1.0                 | 1                          | false
          JSON     | {"b": 1, "a": [2]}  | {"a":[2],"b":1}            | true
          JSON     | [1e20, "\\u00e9"]   | [100000000000000000000,"é"] | true
          JSON     | [1, 2]              | [2, 1]                     | false
          JSON     | 1                   | "1"                        | false
          JSON     | 9007199254740993    | 9007199254740992           | false
          JSON     | {"a": 1}            | {"a": 1} and more          | false
          """)
  void onlyEqualValuesAreSpelledAlike(SqlType type, String one, String other, boolean equal) {
    assertThat(
            Arrays.equals(
                Spellings.normalized(one.getBytes(UTF_8), type),
                Spellings.normalized(other.getBytes(UTF_8), type)))
        .isEqualTo(equal);
  }

  @Test
  void floatsDifferByTheirLastBitAndNotByTheSignOfZero() {
    assertThat(Spellings.ofDouble(-0.0)).isEqualTo(Spellings.ofDouble(0.0));
    assertThat(Spellings.ofDouble(0.1)).isNotEqualTo(Spellings.ofDouble(Math.nextUp(0.1)));
  }
}
