package io.tideline.job.config;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.job.config.RuleReview.Table;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RuleReviewTest {
  private static final List<Table> TABLES =
      List.of(
          new Table("shop", "orders", List.of("id", "total")),
          new Table("shop", "customers", List.of("id", "card", "name")),
          new Table("crm", "leads", List.of("id", "card_no")));

  @Test
  void patternsThatMatchAreNotNamed() {
    assertThat(
            review(
                    """
                    filter.rules = ['SHOP.*', '# a note', '!shop.orders']
                    sink.column-selectors = [
                      {matcher = ['shop.*'], columns = ['*', '!CARD']},
                      {matcher = ['crm.leads'], columns = ['*', '!card_no']}]
                    """)
                .warnings())
        .isEmpty();
    assertThat(RuleReview.of(FeedConfig.defaults(), List.of()).warnings()).isEmpty();
  }

  @Test
  void everyRuleAndMatcherThatMatchesNothingIsNamed() {
    RuleReview review =
        review(
            """
            filter.rules = ['shop.*', 'shop.ordrs', '!crm.leeds']
            filter.event-filters = [{matcher = ['shp.orders'], ignore-event = ['delete']}]
            sink.dispatchers = [{matcher = ['shop.custmers']}]
            sink.column-selectors = [{matcher = ['shop.orders'], columns = ['id', 'totl']}]
            """);

    assertThat(review.leaks()).isEmpty();
    assertThat(review.unmatched())
        .containsExactlyInAnyOrder(
            "f, line 1: filter.rules has 'shop.ordrs', which matches no table. The nearest is shop.orders.",
            "f, line 1: filter.rules has '!crm.leeds', which matches no table. The nearest is crm.leads.",
            "f, line 2: filter.event-filters[0].matcher has 'shp.orders', which matches no table. The nearest is shop.orders.",
            "f, line 3: sink.dispatchers[0].matcher has 'shop.custmers', which matches no table. The nearest is shop.customers.",
            "f, line 4: sink.column-selectors[0].columns has 'totl', which matches no column. The nearest is total.");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {matcher = ['*.*'], columns = ['*', '!card_no']} | it matches no column. The nearest is card.
          {matcher = ['shop.*'], columns = ['*', '!card_*']} | it matches no column. The nearest is card.
          {matcher = ['shop.*'], columns = ['!card', '*']} | a later pattern takes its columns back in.
          {matcher = ['shop.custmers'], columns = ['*', '!card']} | its matcher finds no table
          {matcher = ['shop.*'], columns = ['*']}, {matcher = ['shop.customers'], columns = ['*', '!card']} | an earlier selector
          """)
  void anExclusionWithoutEffectIsALeak(String selectors, String cause) {
    assertThat(
            review("filter.rules = ['shop.*']\nsink.column-selectors = [" + selectors + "]")
                .leaks())
        .singleElement()
        .asString()
        .contains("keeps nothing out", cause);
  }

  @Test
  void aLongListIsCutShort() {
    assertThat(review("filter.rules = [" + "'a.b',".repeat(50) + "]").unmatched())
        .hasSize(21)
        .endsWith("The same goes for 30 more pattern(s).");
  }

  private static RuleReview review(String toml) {
    return RuleReview.of(FeedConfig.parse("f", toml), TABLES);
  }
}
