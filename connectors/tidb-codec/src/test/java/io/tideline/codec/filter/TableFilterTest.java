package io.tideline.codec.filter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableFilterTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          *.*                  ; shop   ; orders  ; true
          shop.orders          ; shop   ; orders2 ; false
          shop.orders          ; myshop ; orders  ; false
          shop.t?              ; shop   ; t😀     ; true
          shop.t?              ; shop   ; t       ; false
          s*p.t[0-9a]          ; shop   ; t7      ; true
          shop.t[!0-9]         ; shop   ; t7      ; false
          shop.t[^0]           ; shop   ; t1      ; false
          shop.t[^0]           ; shop   ; t^      ; true
          shop.t[\\]]          ; shop   ; t]      ; true
          my\\-db.a\\.b$       ; my-db  ; a.b$    ; true
          my\\-db.a\\.b        ; my-db  ; axb     ; false
          `a.``b`."c""*"       ; a.`b   ; c"*     ; true
          `a`."c*"             ; a      ; cc      ; false
          /ho/./^t\\d+$/       ; shop   ; t12     ; true
          /^ho/.*              ; shop   ; t12     ; false
          /a\\/b|[[:digit:]]/.*; a/b    ; t       ; true
          商店.订*             ; 商店   ; 订单    ; true
          SHOP.Ü*              ; shop   ; über    ; true
          /^SHOP$/.`T`         ; shop   ; t       ; true
          *.*                  ; MySQL  ; user    ; false
          tidb_cdc.*           ; tidb_cdc ; t     ; false
          *.*                  ; tideline_cdc ; t ; false
          """)
  void matches(String rule, String database, String table, boolean expected) {
    assertThat(TableFilter.parse(List.of(rule), false).matches(database, table))
        .isEqualTo(expected);
  }

  @Test
  void theLastMatchingRuleDecides() {
    TableFilter filter =
        TableFilter.parse(List.of("# all", " a.* ", "", "!a.tmp*", "a.tmp_keep"), false);
    assertThat(List.of("t", "tmp1", "tmp_keep"))
        .filteredOn(table -> filter.matches("a", table))
        .containsExactly("t", "tmp_keep");
    assertThat(filter.matches("b", "t")).isFalse();
    assertThat(TableFilter.parse(List.of(), false).matches("b", "t")).isTrue();
  }

  @Test
  void keepsItsRulesAndCaseWhenSerialized() throws Exception {
    for (boolean caseSensitive : new boolean[] {true, false}) {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
        out.writeObject(
            new TableSelection(TableFilter.parse(List.of("A.t*"), caseSensitive), true));
      }
      Object copy =
          new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
      TableFilter filter = ((TableSelection) copy).filter();
      assertThat(filter.matches("A", "t1")).isTrue();
      assertThat(filter.matches("a", "T1")).isEqualTo(!caseSensitive);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          shop        ; write database.table
          shop.       ; a name is missing
          !.t         ; a name is missing
          a.b.c       ; text follows the table
          my-db.*     ; put the name in backticks
          @rules.txt  ; importing a file with @
          `a.b        ; end it with `
          /a.b        ; end it with /
          /(?=a)/.*   ; use RE2 syntax
          a.[b        ; end it with ]
          a.[]        ; class is empty
          a.[z-a]     ; pattern is invalid
          a.\\d       ; only before punctuation
          a.b\\       ; ends in a backslash
          """)
  void namesABadRuleAndItsFix(String rule, String fix) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> TableFilter.parse(List.of("ok.*", rule), false))
        .withMessageContainingAll("'" + rule + "'", fix);
  }
}
