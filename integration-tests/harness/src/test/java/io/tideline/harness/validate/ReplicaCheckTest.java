package io.tideline.harness.validate;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.ledger.CommittedChange;
import io.tideline.ledger.Ledger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** Each planted fault but the last few leaves the replica's tables equal to TiDB's. */
class ReplicaCheckTest {
  private static final List<String> COLUMNS = List.of("id", "v");

  private final Ledger ledger = new Ledger();
  private final List<List<RowWrite>> replica = new ArrayList<>();
  private List<String> key = List.of("id");
  private long ts = 10;

  @Test
  void changesMayBeFoldedOrAppliedAsADeleteAndAnInsert() {
    values("a", "b", "c", "d", "e", "d");
    applied(write(null, row("b")));
    applied(write(row("b"), null), write(null, row("c")), write(row("c"), row("d")));

    assertThat(check().problems()).isEmpty();
    assertThat(check().summary()).startsWith("committed=6 delivered=6 ");
  }

  @Test
  void aLoadMayBeRepeated() {
    ledger.addExisting("d", "t", 5, List.of(row("a")));
    applied(write(null, row("a")));
    applied(write(row("a"), null), write(null, row("a")));

    assertThat(check().problems()).isEmpty();
  }

  @Test
  void aReplayThatEndsWellIsAStepBack() {
    values("a", "b", "c");
    appliedInTurn(null, "a", "b", "c", "b", "c");

    assertThat(check().outOfOrder()).isEqualTo(1);
    assertThat(check().problems())
        .singleElement()
        .asString()
        .contains("from {id=1, v=c} to {id=1, v=b}");
  }

  @Test
  void aDeletedRowThatComesBackIsAStepBack() {
    values("a", null);
    appliedInTurn(null, "a", null, "a", null);

    assertThat(check().outOfOrder()).isEqualTo(1);
  }

  @Test
  void anUpdateThatIsSplitOverTwoTransactionsIsFound() {
    values("a", "b");
    appliedInTurn(null, "a", null, "b");

    assertThat(check().ok()).isFalse();
  }

  @Test
  void aRowThatComesAgainAfterARepeatedTruncateIsARepeat() {
    values("a");
    applied(write(null, row("a")));
    applied(write(null, row("a")));

    assertThat(check().duplicated()).isEqualTo(1);
  }

  @Test
  void aRepeatInATableWithoutAKeyIsFound() {
    key = List.of();
    committed(null, row("a"));
    committed(null, row("a"));
    applied(write(null, row("a")), write(null, row("a")));
    assertThat(check().problems()).isEmpty();

    applied(write(null, row("a")));
    assertThat(check().duplicated()).isEqualTo(1);
  }

  @Test
  void aLossIsFoundThoughTheTableWasDroppedLater() {
    values("a", "b");
    appliedInTurn(null, "a");

    assertThat(check().summary()).startsWith("committed=2 delivered=1 missing=1 ");
  }

  @Test
  void aLossBeforeADdlIsFoundThoughALaterChangeOverwritesIt() {
    values("a", "b");
    committed(wider("b"), wider("c"));
    appliedInTurn(null, "a");
    applied(write(wider("a"), wider("c")));

    assertThat(check().missing()).isEqualTo(1);
  }

  @Test
  void aRowThatIsWrittenOnTheWrongSideOfADdlIsFound() {
    values("a");
    applied(write(null, wider("a")));

    assertThat(check().problems()).anyMatch(problem -> problem.contains("never held"));
  }

  @Test
  void theTablesMustBeEqualAtTheEnd() {
    TableContents two = table("t", COLUMNS, row("a"), row("a"));

    assertThat(compare(two, two)).isEmpty();
    assertThat(compare(two, table("t", COLUMNS, row("a")))).contains("1 too few");
    assertThat(compare(table("t", COLUMNS, row("a")), two)).contains("1 too many");
    assertThat(compare(two, table("t", List.of("v", "id"), row("a"), row("a"))))
        .contains("has the columns");
    assertThat(compare(two, table("u", COLUMNS))).contains("no table d.t", "a table d.u");
    assertThat(compare(two, table("left", COLUMNS)))
        .contains("no table d.t")
        .doesNotContain("left");
    String page = "x".repeat(1000);
    assertThat(compare(table("t", COLUMNS, row(page + "1")), table("t", COLUMNS, row(page + "2"))))
        .contains("too few");
  }

  private Verdict check() {
    return ReplicaCheck.check(ledger, scope(), List.of(), replica, List.of());
  }

  private String compare(TableContents upstream, TableContents copy) {
    return String.join(
        "\n",
        ReplicaCheck.check(ledger, scope(), List.of(upstream), List.of(), List.of(copy))
            .problems());
  }

  private Scope scope() {
    return new Scope(0, ts, (database, table) -> !table.equals("left"));
  }

  /** Takes TiDB's row through these values, where null deletes it. */
  private void values(String... values) {
    for (int i = 0; i < values.length; i++) {
      committed(i == 0 ? null : row(values[i - 1]), row(values[i]));
    }
  }

  private void committed(Map<String, String> before, Map<String, String> after) {
    ledger.add(new CommittedChange("d", "t", ++ts, ++ts, before, after));
  }

  private void appliedInTurn(String... values) {
    for (int i = 1; i < values.length; i++) {
      applied(write(row(values[i - 1]), row(values[i])));
    }
  }

  private void applied(RowWrite... transaction) {
    replica.add(List.of(transaction));
  }

  private RowWrite write(Map<String, String> before, Map<String, String> after) {
    return new RowWrite("d.t", key, before, after);
  }

  @SafeVarargs
  private static TableContents table(
      String name, List<String> columns, Map<String, String>... rows) {
    return new TableContents("d", name, columns, List.of(rows));
  }

  private static Map<String, String> row(String value) {
    return value == null ? null : new TreeMap<>(Map.of("id", "1", "v", value));
  }

  private static Map<String, String> wider(String value) {
    return Map.of("id", "1", "v", value, "added", "0");
  }
}
