package io.tideline.e2e.expressions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.json.JsonMapper;
import io.tideline.codec.row.Row;
import io.tideline.codec.row.RowDecoder;
import io.tideline.codec.schema.TableInfo;
import io.tideline.core.expression.EvaluationException;
import io.tideline.core.expression.Expression;
import io.tideline.job.config.FeedConfig;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Value expressions over a table, rows and answers that {@link ExpressionConformanceIT} recorded.
 */
class RecordedAnswersIT {
  private static Answers recorded;

  @BeforeAll
  static void read() throws IOException {
    try (InputStream in =
        RecordedAnswersIT.class.getResourceAsStream("/expressions/answers.json")) {
      recorded = new JsonMapper().readValue(in, Answers.class);
    }
  }

  @Test
  void giveWhatTidbGave() {
    Answers.Comparison comparison = recorded.compare();

    assertThat(comparison.differences()).isEmpty();
    assertThat(comparison.equal()).isGreaterThan(9000);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          1; true
          id = 0; true
          2; false
          NULL = 1; false
          NOT (NULL = 1); false
          id IN (1, 2) AND id = 5 OR id = 0; true
          TRUE OR (TRUE XOR TRUE); true
          1 / 3 = 0.3333; false
          id--1 = 1 -- A comment.; true
          """)
  void holdOnlyWhereTheyGiveOne(String text, boolean holds) {
    assertThat(Expression.condition(text, recorded.definition()).holdsFor(firstRow()))
        .isEqualTo(holds);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '~',
      textBlock =
          """
          dt < NOW(); the function NOW is not supported
          d < CURRENT_DATE; CURRENT_DATE is not supported
          s REGEXP 'a'; REGEXP is not supported
          s COLLATE utf8mb4_bin = 'a'; COLLATE is not supported
          i IN (SELECT 1); SELECT is not supported
          CAST(s AS SIGNED) = 1; CAST AS SIGNED is not supported
          d + INTERVAL 1 QUARTER > d; INTERVAL QUARTER is not supported
          i << 1 = 2; the operator << is not supported
          !i = 1; use NOT
          i = 0x10; hex and bit literals
          s = x'61'; X before a string
          t.i = 1; give its name alone
          (i, n) = (1, 2); a row of values
          LEFT(s) = 'a'; LEFT is not supported with 1 argument(s)
          ABS((i, n)) = 1; a row of values
          i = 1 /*! OR 1 */; comments
          s = 'a; a string is not closed
          s = 'a\\'; a string is not closed
          `s = 1; a ` is not closed
          i = 1 n = 2; an operator is missing before n
          s =\u00a0'a'; a non-breaking space
          s = ‘a’; a curly quote
          i = 1); cannot be parsed
          i = n = 1; cannot be parsed
          i OR n XOR m; add parentheses
          wides = 1; no column `wides`. The nearest is `wide`
          s; it gives STRING
          s = 1; = is not supported for (STRING, INTEGER)
          i = '1x'; = is not supported for (INTEGER, STRING)
          uca = 'a'; the collation utf8mb4_unicode_ci is not supported
          s = ci; mixes the collations utf8mb4_bin and utf8mb4_general_ci
          plain = 'é'; may not fit the character set of ascii_bin
          d = '2024-02-30'; give a date that exists
          d = '24-1-2'; give a date that exists
          d > 20240101; > is not supported for (DATE, INTEGER)
          y = 24; four digits
          big = 1e18; without an exponent
          m / 3 / 3 > 1; put ROUND
          j->'$[*]' = 1; only keys and indexes
          j->'$.a' = '2024-01-31'; use ->>
          9223372036854775807 + 1 > i; out of the range of INTEGER
          """)
  void whatCouldDifferFromTidbIsRefusedByName(String text, String cause) {
    assertThatThrownBy(() -> Expression.condition(text, recorded.definition()))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(cause);
  }

  @Test
  void hugeExpressionsAreRefused() {
    String cases = "i";
    for (int level = 0; level < 6; level++) {
      cases = "CASE " + cases + " WHEN 1 THEN 1".repeat(9) + " END";
    }
    for (String text :
        List.of(
            "(".repeat(500) + "1" + ")".repeat(500),
            "i" + "+i".repeat(2000),
            "NOT ".repeat(1000) + "i",
            "-+".repeat(2000) + "i",
            "1".repeat(5000),
            cases)) {
      assertThatThrownBy(() -> Expression.condition(text, recorded.definition()))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageMatching(".*(the limit of|cannot be parsed).*");
    }
  }

  /** No slip may end in an exception that the command line would not explain. */
  @Test
  void damagedExpressionsAreCompiledOrRefused() {
    Random random = new Random(1);
    int refused = 0;
    for (String text : recorded.answers().keySet()) {
      int at = random.nextInt(text.length());
      for (String damaged :
          List.of(
              text.substring(0, at),
              text.substring(at),
              new StringBuilder(text).deleteCharAt(at).toString(),
              new StringBuilder(text).insert(at, "(),*'-".charAt(random.nextInt(6))).toString())) {
        Throwable thrown = catchThrowable(() -> Expression.compile(damaged, recorded.definition()));
        if (thrown != null) {
          assertThat(thrown).as(damaged).isExactlyInstanceOf(IllegalArgumentException.class);
          refused++;
        }
      }
    }
    assertThat(refused).isGreaterThan(recorded.answers().size());
  }

  @Test
  void aValueThatIsNotKnownIsNotGuessed() {
    for (String text :
        List.of("id - 9223372036854775807 - 2 < 0", "CONCAT('\uFFFD', IFNULL(ci, '')) = 'a'")) {
      Expression expression = Expression.condition(text, recorded.definition());
      assertThatThrownBy(() -> expression.holdsFor(firstRow()))
          .isInstanceOf(EvaluationException.class);
    }
  }

  @Test
  void onlyAConfigWithExpressionsLoadsTheParser() throws Exception {
    List<String> loaded = new ArrayList<>();
    ClassLoader watching =
        new ClassLoader(getClass().getClassLoader()) {
          @Override
          protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            loaded.add(name);
            if (!name.startsWith("io.tideline.")) {
              return super.loadClass(name, resolve);
            }
            try (InputStream in = getResourceAsStream(name.replace('.', '/') + ".class")) {
              byte[] bytes = in.readAllBytes();
              Class<?> known = findLoadedClass(name);
              return known != null ? known : defineClass(name, bytes, 0, bytes.length);
            } catch (IOException e) {
              throw new ClassNotFoundException(name, e);
            }
          }
        };
    Method parse =
        watching
            .loadClass(FeedConfig.class.getName())
            .getMethod("parse", String.class, String.class);
    String filter = "[[filter.event-filters]]\nmatcher = ['*.*']\nignore-event = ['delete']\n";

    parse.invoke(null, "f", filter + "ignore-insert-value-expr = ''");
    assertThat(loaded)
        .noneMatch(name -> name.contains("jsqlparser") || name.contains(".expression."));

    parse.invoke(null, "f", filter + "ignore-insert-value-expr = 'a = 1'");
    assertThat(loaded).anyMatch(name -> name.contains("jsqlparser"));
  }

  private static Row firstRow() {
    byte[][] row = recorded.rows().get(0);
    return new RowDecoder(TableInfo.parse(recorded.definition())).decode(row[0], row[1]);
  }
}
