package io.tideline.codec.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tideline.codec.filter.Routing;
import io.tideline.codec.filter.TableFilter;
import io.tideline.codec.schema.MetaJson;
import io.tideline.codec.schema.TableInfo;
import io.tideline.codec.schema.TableName;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RoutedNamesTest {
  private static final Routing ROUTING =
      new Routing(
          List.of(
              rule("shop.same", "copy", "{table}"),
              rule("shop.*", "copy", "{schema}_{table}"),
              rule("log.t*", "by_{table}", "{table}"),
              rule("log.one", "{schema}_old", "{table}")));
  private static final RoutedNames NAMES = new RoutedNames(ROUTING::targetOf);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          shop.t  | alter table T add c int comment 'shop.t'   | alter table `copy`.`shop_t` add c int comment 'shop.t'
          shop.t  | ALTER /* t */ TABLE `shop` . `t` DROP c    | ALTER /* t */ TABLE `copy`.`shop_t` DROP c
          shop.t  | truncate t                                 | truncate `copy`.`shop_t`
          shop.t  | TRUNCATE TABLE shop.t                      | TRUNCATE TABLE `copy`.`shop_t`
          shop.t  | create unique index t on t (t)             | create unique index t on `copy`.`shop_t` (t)
          shop.t  | drop index if exists `on` on shop.t        | drop index if exists `on` on `copy`.`shop_t`
          shop.t  | alter table t modify shop.t.c int after t.d | alter table `copy`.`shop_t` modify c int after d
          shop.t  | alter table t add c decimal(3,1) default 1.5 | alter table `copy`.`shop_t` add c decimal(3,1) default 1.5
          shop.t  | alter table t add foreign key (p) references p (id) | alter table `copy`.`shop_t` add foreign key (p) references `copy`.`shop_p` (id)
          shop.t  | alter table t add foreign key (p) references t.p (id) | alter table `copy`.`shop_t` add foreign key (p) references t.p (id)
          log.one | alter table one add foreign key (p) references p (id) | alter table `log_old`.`one` add foreign key (p) references `log`.`p` (id)
          mart.t  | alter table t add foreign key (p) references shop.p (id) | alter table t add foreign key (p) references `copy`.`shop_p` (id)
          shop.t  | alter table t exchange partition p with table t.x | alter table `copy`.`shop_t` exchange partition p with table t.x
          """)
  void alterations(String table, String sql, String routed) {
    String[] names = table.split("\\.", 2);
    assertThat(NAMES.alteration(sql, new TableName(names[0], names[1]))).isEqualTo(routed);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SELECT `shop`.`t`.`id` AS `id` FROM `shop`.`t` | SELECT `t`.`id` AS `id` FROM `copy`.`shop_t` AS `t`
          SELECT `shop`.`same`.`id` AS `id` FROM `shop`.`same` | SELECT `copy`.`same`.`id` AS `id` FROM `copy`.`same`
          SELECT `shop`.`id` FROM (`shop`.`t` AS `shop`) JOIN `mart`.`u` | SELECT `shop`.`id` FROM (`copy`.`shop_t` AS `shop`) JOIN `mart`.`u`
          SELECT EXTRACT(DAY FROM `shop`.`at`) FROM `mart`.`shop` | SELECT EXTRACT(DAY FROM `shop`.`at`) FROM `mart`.`shop`
          SELECT (SELECT 1 FROM `shop`.`t` PARTITION(`p`)) | SELECT (SELECT 1 FROM `copy`.`shop_t` PARTITION(`p`) AS `t`)
          """)
  void views(String query, String routed) {
    ObjectNode view = (ObjectNode) parse("{'name': {'O': 'v'}}");
    view.putObject("view").put("view_select", query);

    assertThat(NAMES.definition(new TableName("mart", "v"), view).at("/view/view_select").asText())
        .isEqualTo(routed);
  }

  @Test
  void aDefinitionKeepsItsNameInTidb() {
    JsonNode stored =
        parse("{'name': {'O': '{schema}$1'}, 'fk_info': [{'ref_table': {'O': 'p'}}]}");

    JsonNode routed = NAMES.definition(new TableName("Shop", "{schema}$1"), stored);

    TableInfo table = TableInfo.parse(routed.toString().getBytes(UTF_8));
    assertThat(table.name()).isEqualTo("Shop_{schema}$1");
    assertThat(table.sourceName("copy")).isEqualTo(new TableName("Shop", "{schema}$1"));
    assertThat(CreateText.tablesRead("copy", routed))
        .containsExactly(new TableName("copy", "Shop_p"));
  }

  @Test
  void databases() {
    assertThat(List.of("shop", "COPY", "log", "log_old", "by_tea")).allMatch(ROUTING::concerns);
    assertThat(List.of("mart", "copy2", "by_")).noneMatch(ROUTING::concerns);
    assertThat(ROUTING.targetsOf("shop")).containsExactly("copy");
    assertThat(ROUTING.targetsOf("log")).containsExactly("log_old", "log");
    assertThat(ROUTING.targetsOf("copy")).containsExactly("copy");
  }

  private static Routing.Rule rule(String matcher, String database, String table) {
    return new Routing.Rule(TableFilter.parse(List.of(matcher), false), database, table);
  }

  private static JsonNode parse(String json) {
    return MetaJson.parse(json.replace('\'', '"').getBytes(UTF_8), "a test's table");
  }
}
