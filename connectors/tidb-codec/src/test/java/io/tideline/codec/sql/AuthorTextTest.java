package io.tideline.codec.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.codec.schema.TableName;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AuthorTextTest {
  private static final SqlMode ANSI_QUOTES = new SqlMode(1 << 2);
  private static final SqlMode PIPES_AS_CONCAT = new SqlMode(1 << 1);
  private static final SqlMode NO_BACKSLASH_ESCAPES = new SqlMode(1 << 20);

  @ParameterizedTest
  @ValueSource(
      strings = {
        "alter  table t /* \"kept\" */ ADD c CHAR(3) DEFAULT \"a\\\"b\" -- it's kept",
        "CREATE TABLE `a``b` (w REAL, c INT AS (w || 1)) /*T![clustered_index] COMMENT 'x' */",
        "ALTER TABLE t COMMENT 'never closed"
      })
  void textOfTheDefaultModeStaysAsItIs(String sql) {
    assertThat(new AuthorText(sql, SqlMode.DEFAULT).inDefaultMode()).isEqualTo(sql);
  }

  @Test
  void ansiQuotesBecomeBackquotesInCodeAlone() {
    String sql = "ALTER TABLE \"a\"\"`b\" /* \"c\" */ COMMENT '\"d\"' /*!50100 , DROP \"e\" */";

    assertThat(new AuthorText(sql, ANSI_QUOTES).inDefaultMode())
        .isEqualTo("ALTER TABLE `a\"``b` /* \"c\" */ COMMENT '\"d\"' /*!50100 , DROP `e` */");
  }

  @Test
  void ansiQuotesAreRecognisedWhereTheJobStatesNoMode() {
    assertThat(new AuthorText("ALTER TABLE t ADD \"c\" INT", SqlMode.DEFAULT).inDefaultMode())
        .isEqualTo("ALTER TABLE t ADD `c` INT");
  }

  @Test
  void aLiteralBackslashIsEscaped() {
    assertThat(new AuthorText("ALTER TABLE t COMMENT 'c:\\'", NO_BACKSLASH_ESCAPES).inDefaultMode())
        .isEqualTo("ALTER TABLE t COMMENT 'c:\\\\'");
  }

  @Test
  void pipesAreModalOnlyAsAnOperator() {
    assertThat(
            new AuthorText("CREATE VIEW v AS SELECT a || b", PIPES_AS_CONCAT).hasModalExpression())
        .isTrue();
    assertThat(new AuthorText("CREATE VIEW v AS SELECT '||'", PIPES_AS_CONCAT).hasModalExpression())
        .isFalse();
  }

  @Test
  void mergedStatementsPartAtSemicolonsOutsideStrings() {
    String joined = "CREATE TABLE a (id INT) COMMENT ';'; CREATE TABLE b (id INT);";

    assertThat(AuthorText.unmerged(joined, 2))
        .containsExactly("CREATE TABLE a (id INT) COMMENT ';'", "CREATE TABLE b (id INT)");
    assertThat(AuthorText.unmerged(joined, 3)).isEmpty();
  }

  @Test
  void aBareNameBelongsToTheGivenDatabase() {
    assertThat(text("CREATE TABLE IF NOT EXISTS x.t (LIKE `u`)").copiedTable("d"))
        .isEqualTo(new TableName("d", "u"));
    assertThat(text("CREATE TABLE t (c INT CHECK (c LIKE u))").copiedTable("d")).isNull();
    assertThat(text("RENAME TABLE a TO x.b, c TO a").renamedTables("d"))
        .isEqualTo(
            List.of(
                new TableName("d", "a"),
                new TableName("x", "b"),
                new TableName("d", "c"),
                new TableName("d", "a")));
  }

  private static AuthorText text(String sql) {
    return new AuthorText(sql, SqlMode.DEFAULT);
  }
}
