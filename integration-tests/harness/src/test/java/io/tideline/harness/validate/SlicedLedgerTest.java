package io.tideline.harness.validate;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.ledger.CommittedChange;
import io.tideline.ledger.CommittedTable;
import io.tideline.ledger.Ledger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Row 1 is read at 10 and row 2 at 30. Both change at 20 and at 40. */
class SlicedLedgerTest {
  private static final Scope SCOPE = new Scope(9, 50, (database, table) -> true);

  private final Ledger ledger = new Ledger();
  private final List<Message> topic =
      new ArrayList<>(
          List.of(
              row(10, null, image(1, "a")),
              row(20, image(1, "a"), image(1, "b")),
              row(30, null, image(2, "b")),
              row(40, image(1, "b"), image(1, "c")),
              row(40, image(2, "b"), image(2, "c"))));

  SlicedLedgerTest() {
    List<CommittedTable.Field> columns =
        List.of(new CommittedTable.Field("id", "INT", 0, List.of()));
    ledger.add(new CommittedTable("d", "t", 5, columns, List.of(image(1, "a"), image(2, "a"))));
    for (int id = 1; id <= 2; id++) {
      ledger.add(new CommittedChange("d", "t", 19, 20, image(id, "a"), image(id, "b")));
      ledger.add(new CommittedChange("d", "t", 39, 40, image(id, "b"), image(id, "c")));
    }
  }

  @Test
  void aFaultlessLoad() {
    assertThat(problems(50)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 4})
  void anyMessageThatIsLostOrRepeated(int index) {
    Message lost = topic.remove(index);
    assertThat(problems(50)).isNotEmpty();
    topic.addAll(index, List.of(lost, lost));
    assertThat(problems(50)).isNotEmpty();
  }

  @Test
  void aChangeAheadOfItsRow() {
    topic.add(2, row(20, image(2, "a"), image(2, "b")));
    assertThat(problems(50)).singleElement().asString().startsWith("invented");
  }

  @Test
  void aRowAsOfAnEarlierSlice() {
    topic.set(2, row(30, null, image(2, "a")));
    assertThat(problems(50)).isNotEmpty();
  }

  @Test
  void aWatermarkBeforeTheLastSlice() {
    assertThat(problems(25)).singleElement().asString().contains("was called whole at 25");
  }

  private List<String> problems(long wholeAt) {
    SlicedLedger sliced =
        new SlicedLedger(
            ledger, SCOPE, new Requested(List.of(), List.of()), topic, List.of(wholeAt));
    return sliced.with(Validators.check(sliced.owed(), SCOPE, topic)).problems();
  }

  private static Message row(long ts, Map<String, String> before, Map<String, String> after) {
    String type = before == null ? "INSERT" : "UPDATE";
    return new Message(0, 0, Message.Kind.ROW, "d", "t", type, ts, before, after, "", "");
  }

  private static Map<String, String> image(int id, String value) {
    return new TreeMap<>(Map.of("id", String.valueOf(id), "v", value));
  }
}
