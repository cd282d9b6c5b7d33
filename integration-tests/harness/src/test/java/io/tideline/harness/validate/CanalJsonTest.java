package io.tideline.harness.validate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.tideline.harness.validate.Message.Kind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CanalJsonTest {
  private static final String UPDATE =
      """
      {"database":"shop","table":"a","isDdl":false,"type":"UPDATE","sql":"",
       "old":[{"z":"1","a":null}],"data":[{"z":"1","a":"x"}],
       "_tidb":{"commitTs":463267587686400001}}""";
  private static final String WITHOUT_OLD = UPDATE.replace("[{\"z\":\"1\",\"a\":null}]", "null");

  @Test
  void keepsColumnOrderNullsAndEveryBitOfTheTs() {
    Message update = CanalJson.parse(2, 7, UPDATE);
    assertThat(update.describe())
        .isEqualTo("UPDATE of shop.a at ts 463267587686400001 (partition 2, offset 7)");
    assertThat(update.before()).hasToString("{z=1, a=null}").containsEntry("a", null);
    assertThat(update.after()).hasToString("{z=1, a=x}");
    assertThat(update.raw()).isEqualTo(UPDATE);
  }

  @Test
  void dataIsTheRowBeforeADeleteAndAfterAnInsert() {
    Message delete = CanalJson.parse(0, 0, WITHOUT_OLD.replace("UPDATE", "DELETE"));
    Message insert = CanalJson.parse(0, 0, WITHOUT_OLD.replace("UPDATE", "INSERT"));
    assertThat(delete.before()).isEqualTo(insert.after()).hasToString("{z=1, a=x}");
    assertThat(delete.after()).isNull();
    assertThat(insert.before()).isNull();
  }

  @Test
  void readsDdl() {
    String raw =
        """
        {"database":"shop","table":"a","isDdl":true,"type":"ERASE","sql":"DROP TABLE a",
         "data":null,"old":null,"_tidb":{"commitTs":5}}""";
    assertThat(CanalJson.parse(0, 1, raw))
        .isEqualTo(
            new Message(0, 1, Kind.DDL, "shop", "a", "ERASE", 5, null, null, "DROP TABLE a", raw));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          _tidb  | other         | _tidb.commitTs must be an integer
          "x"    | 5             | a must be a string or null
          "x"}   | "x"},{}       | data must be an array of one row
          "x"    | "x","a":"y"   | Duplicate field
          UPDATE | INSERT        | old must be null
          "old"  | "other"       | old must be an array of one row
          01}}   | 01}}{}        | Trailing token
          """)
  void refusesMalformedMessages(String part, String replacement, String cause) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> CanalJson.parse(2, 7, UPDATE.replace(part, replacement)))
        .withMessageContainingAll("Partition 2, offset 7", cause);
  }
}
