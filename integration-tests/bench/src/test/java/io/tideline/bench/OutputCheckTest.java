package io.tideline.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.bench.OutputCheck.Faults;
import io.tideline.bench.feed.Rows;
import io.tideline.bench.feed.Workload;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class OutputCheckTest {
  private static final Rows ROWS = new Rows(Workload.SYSBENCH);
  private final List<String> messages = new ArrayList<>();

  @BeforeEach
  void anInsertAndAnUpdateInEachRegion() {
    for (int number = 0; number < 2; number++) {
      for (int region = 0; region < Rows.REGIONS; region++) {
        long id = Rows.id(region, number);
        messages.add(message(id, ROWS.before(number), ROWS.after(number)));
      }
    }
  }

  @Test
  void theServedRowsPass() {
    assertThat(faults()).isEqualTo(Faults.NONE);
  }

  @Test
  void aRowInPlaceOfAnother() {
    messages.set(1, messages.get(0));
    assertThat(faults()).isEqualTo(new Faults(1, 1, 0, 0, 0));
  }

  @Test
  void wrongValuesRowsThatWereNeverServedAndGarbage() {
    messages.set(0, message(0, null, ROWS.after(2)));
    messages.set(4, message(1, ROWS.after(3), ROWS.after(1)));
    messages.add(message(2, null, ROWS.after(2)));
    messages.add("{\"data\":");
    assertThat(faults()).isEqualTo(new Faults(0, 0, 4, 0, 0));
  }

  @Test
  void anEarlyUpdateWithoutItsOldRow() {
    messages.set(4, message(1, null, ROWS.after(1)));
    Collections.swap(messages, 3, 4);
    assertThat(faults()).isEqualTo(new Faults(0, 0, 0, 1, 1));
  }

  @Test
  void aCsvLineOfTheWrongKindAndATableRowWithOtherValues() {
    OutputCheck check = new OutputCheck(ROWS, number -> 10 + number);
    String values = String.join(",", ROWS.after(0).texts());
    check.acceptCsv("\"I\",\"t0\",\"bench\",%d,%s".formatted(Rows.id(0, 0), values));
    check.acceptCsv("\"U\",\"t0\",\"bench\",%d,%s".formatted(Rows.id(1, 0), values));
    check.acceptRow(List.of("" + Rows.id(2, 0), "1", "c", "pad"));
    assertThat(check.faults(1)).isEqualTo(new Faults(1, 0, 2, 0, 0));
  }

  private Faults faults() {
    OutputCheck check = new OutputCheck(ROWS, number -> 10 + number);
    messages.forEach(message -> check.accept(0, message.getBytes(UTF_8)));
    return check.faults(2);
  }

  private static String message(long id, Rows.Image before, Rows.Image after) {
    return "{\"type\":\"%s\",\"old\":%s,\"data\":%s}"
        .formatted(
            before == null ? "INSERT" : "UPDATE",
            before == null ? "null" : row(id, before),
            row(id, after));
  }

  private static String row(long id, Rows.Image image) {
    List<String> texts = image.texts();
    return "[{\"id\":%d,\"k\":%s,\"c\":\"%s\",\"pad\":\"%s\"}]"
        .formatted(id, texts.get(0), texts.get(1), texts.get(2));
  }
}
