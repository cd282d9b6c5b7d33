package io.tideline.demo.soak;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.iceberg.Syncpoint;
import io.tideline.harness.validate.Message;
import io.tideline.harness.validate.Message.Kind;
import io.tideline.harness.validate.TableContents;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class BankTotalTest {
  private static final Message CREDIT = row(1, 20, 40, 45);

  /** A total of 100 from ts 10 on, and a transfer between two partitions at ts 20. */
  private final List<Message> topic =
      new ArrayList<>(
          List.of(
              watermark(0, 9),
              row(0, 10, null, 60),
              row(0, 20, 60, 55),
              watermark(0, 15),
              watermark(0, 25),
              watermark(0, 30),
              row(1, 10, null, 40),
              watermark(1, 15),
              CREDIT,
              watermark(1, 25)));

  @Test
  void theTotalIsCheckedAtEachTagThatAllTablesHave() {
    BankTotal total =
        BankTotal.atTags(
            List.of(
                tag(1, "100", Set.of()),
                tag(2, "60", Set.of("bank.loans")),
                tag(3, "99", Set.of())),
            100);

    assertThat(total.balanced()).isOne();
    assertThat(total.problems())
        .containsExactly("total: the bank holds 99 at syncpoint-3, not 100");
  }

  @Test
  void countsTheWatermarksThatEveryPartitionHasReached() {
    assertThat(check()).isEqualTo(new BankTotal(2, List.of()));
  }

  @Test
  void findsALostRow() {
    topic.remove(CREDIT);
    assertThat(check().problems())
        .containsExactly("total: the bank holds 95 at watermark 25, not 100");
  }

  @Test
  void findsARepeatedRow() {
    topic.add(topic.indexOf(CREDIT), CREDIT);
    assertThat(check().problems()).singleElement().asString().contains("holds 105");
  }

  @Test
  void findsARowBehindItsWatermark() {
    topic.remove(CREDIT);
    topic.add(CREDIT);
    assertThat(check().problems()).singleElement().asString().contains("holds 95");
  }

  private BankTotal check() {
    return BankTotal.check(topic, 10, 100);
  }

  private static Message row(int partition, long ts, Integer before, int after) {
    return new Message(
        partition,
        0,
        Kind.ROW,
        "bank",
        "t",
        "",
        ts,
        before == null ? null : Map.of(Bank.BALANCE, before.toString()),
        Map.of(Bank.BALANCE, Integer.toString(after)),
        "",
        "");
  }

  private static Message watermark(int partition, long ts) {
    return new Message(partition, 0, Kind.WATERMARK, "", "", "", ts, null, null, "", "");
  }

  private static Syncpoint tag(long ts, String balance, Set<String> untagged) {
    return new Syncpoint(
        ts,
        List.of(
            new TableContents(
                "bank", "checking", List.of(Bank.BALANCE), List.of(Map.of(Bank.BALANCE, balance)))),
        untagged);
  }
}
