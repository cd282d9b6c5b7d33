package io.tideline.job.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.codec.schema.TableInfo;
import io.tideline.codec.text.TextBuffer;
import io.tideline.core.rules.TableView;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MasksTest {
  private static final TableInfo TABLE =
      TableInfo.parse(
          """
          {"name": "t", "pk_is_handle": true, "cols": [
            {"id": 1, "offset": 0, "state": 5, "name": "id", "type": {"Tp": 8, "Flag": 3}},
            {"id": 2, "offset": 1, "state": 5, "name": "mail", "type": {"Tp": 15, "Flag": 1, "Flen": 40, "Charset": "utf8mb4"}},
            {"id": 3, "offset": 2, "state": 5, "name": "phone", "type": {"Tp": 15, "Flen": 12, "Charset": "latin1"}},
            {"id": 4, "offset": 3, "state": 5, "name": "age", "type": {"Tp": 1}},
            {"id": 5, "offset": 4, "state": 5, "name": "pay", "type": {"Tp": 246, "Flen": 5, "Decimal": 2}},
            {"id": 6, "offset": 5, "state": 5, "name": "born", "type": {"Tp": 10}},
            {"id": 7, "offset": 6, "state": 5, "name": "notes", "type": {"Tp": 245}},
            {"id": 8, "offset": 7, "state": 5, "name": "city", "type": {"Tp": 245}, "generated_expr_string": "x", "dependences": {"notes": {}}},
            {"id": 9, "offset": 8, "state": 5, "name": "zone", "type": {"Tp": 245}, "generated_expr_string": "y", "generated_stored": true, "dependences": {"city": {}}}],
           "index_info": [{"id": 1, "state": 5, "is_unique": true, "idx_cols": [{"offset": 1}]}]}
          """
              .getBytes(UTF_8));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          'id'    | mask = 'constant';value = '0'          | `id` is in the clustered primary key
          'mail'  | mask = 'null'                          | is NOT NULL
          'mail'  | mask = 'constant';value = 'x'          | a constant would merge rows
          'mail'  | HASH;length = 23                       | needs at least 24 digits
          'phone' | HASH                                   | too short for a hash of 32 digits. Set length = 12
          'age'   | HASH                                   | is no string
          'phone' | mask = 'constant';value = 'é'          | cannot hold
          'phone' | mask = 'constant';value = '1234567890123' | cannot hold
          'age'   | mask = 'constant';value = '128'        | cannot hold
          'pay'   | mask = 'constant';value = '1000'       | cannot hold
          'pay'   | mask = 'constant';value = '0.001'      | cannot hold
          'born'  | mask = 'constant';value = '2001-02-30' | cannot hold
          'zone'  | mask = 'constant';value = '{}'         | is a JSON, which takes no constant
          'notes' | mask = 'null'                          | `zone` is computed from a masked one
          'age'   | mask = 'hide'                          | mask must be "null", "constant" or "hash"
          'age'   | mask = 'constant'                      | value is missing
          'age'   | mask = 'null';value = '1'              | value does not go with mask = "null"
          'mail'  | mask = 'hash';secret = 'hunter2'       | secret must be "${env:NAME}"
          'mail'  | HASH;length = 65                       | length must be a whole number from 1 to 64
          """)
  void refusals(String columns, String settings, String problem) {
    assertThatThrownBy(() -> viewOf(columns, settings))
        .hasMessageContaining(problem)
        .hasMessageNotContaining("hunter2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          'age'  | -128       | 3 | -128
          'PAY'  | -999.9     | 4 | -999.90
          'bor*' | 1900-01-01 | 5 | 1900-01-01
          """)
  void constantsAreSpelledAsTheColumnsValuesAre(
      String columns, String value, int place, String sent) {
    TextBuffer text = new TextBuffer();

    viewOf(columns, "mask = 'constant';value = '" + value + "'")
        .decoder(ZoneOffset.UTC)
        .olderValues()
        .appendText(place, text);

    assertThat(text.toString()).isEqualTo(sent);
  }

  @Test
  void aPatternThatMasksNothingMayLeak() {
    FeedConfig config =
        FeedConfig.parse(
            "f",
            "[[sink.column-masks]]\nmatcher = ['d.t', 'd.tt']\ncolumns = ['mail', 'fone']\nmask = 'null'");

    assertThat(
            RuleReview.of(config, List.of(new RuleReview.Table("d", "t", List.of("mail", "phone"))))
                .leaks())
        .containsExactly(
            "f, line 2: sink.column-masks[0].matcher has 'd.tt', which masks nothing.",
            "f, line 3: sink.column-masks[0].columns has 'fone', which masks nothing: it matches no column. The nearest is phone.");
  }

  private static TableView viewOf(String columns, String settings) {
    String toml = "[[sink.column-masks]];matcher = ['d.*'];columns = [" + columns + "];" + settings;
    return FeedConfig.parse(
            "f", toml.replace("HASH", "mask = 'hash';secret = '${env:KEY}'").replace(';', '\n'))
        .rules()
        .viewOf("d", TABLE);
  }
}
