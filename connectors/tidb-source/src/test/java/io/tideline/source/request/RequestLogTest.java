package io.tideline.source.request;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.codec.key.Handles;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The text here is what PD holds. Add a format; never change one. */
class RequestLogTest {
  private static final String FORMAT_1 =
      "{'format':1,'last':4,'owner':{'epoch':9,'first_epoch':8,'slice_steps':7,'passed':1,'rules':['a.*']},'requests':[{'number':2,'made_ts':10,'placed_ts':20,'rules':['b.*']},{'number':3,'made_ts':10,'placed_ts':21,'rate':5},{'number':4,'made_ts':30,'placed_ts':0,'backfill':'`b`.`t`','ranges':[[-1,2]]}]}"
          .replace('\'', '"');

  private final RequestLog log =
      new RequestLog(
          4,
          List.of(
              new Request(2, 10, 20, new Request.Filter(List.of("b.*"))),
              new Request(3, 10, 21, new Request.Rate(5)),
              new Request(4, 30, 0, new Request.Backfill("`b`.`t`", List.of(new Handles(-1, 2))))),
          new RequestLog.Owner(9, 8, 7, 1, List.of("a.*")));

  @Test
  void format1() {
    assertThat(RequestLog.parse(FORMAT_1)).isEqualTo(log);
    assertThat(log.text()).isEqualTo(FORMAT_1);
    assertThatThrownBy(() -> RequestLog.parse(FORMAT_1.replace(":1,\"last", ":2,\"last")))
        .hasMessageContaining("does not know");
  }

  @Test
  void theFilterFollowsItsRequestsForTheJobThatOwnsTheLog() {
    assertThat(log.rulesAt(19, 9)).containsExactly("a.*");
    assertThat(log.rulesAt(20, 9)).containsExactly("b.*");
    assertThat(log.rulesAt(20, 10)).isNull();
  }

  @Test
  void aCommandThatTriesAgainAddsNothing() {
    RequestLog once = log.plus(List.of(new Request.Rate(6)), 40);

    assertThat(once.last()).isEqualTo(5);
    assertThat(once.plus(List.of(new Request.Rate(6)), 40)).isEqualTo(once);
  }
}
