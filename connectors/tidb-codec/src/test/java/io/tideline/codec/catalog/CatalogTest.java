package io.tideline.codec.catalog;

import static io.tideline.codec.Fixtures.NOT_NULL;
import static io.tideline.codec.Fixtures.addIndex;
import static io.tideline.codec.Fixtures.column;
import static io.tideline.codec.Fixtures.hex;
import static io.tideline.codec.Fixtures.json;
import static io.tideline.codec.Fixtures.table;
import static io.tideline.codec.catalog.Writes.DONE;
import static io.tideline.codec.catalog.Writes.OTHER;
import static io.tideline.codec.catalog.Writes.QUEUED;
import static io.tideline.codec.catalog.Writes.RUNNING;
import static io.tideline.codec.catalog.Writes.SHOP;
import static io.tideline.codec.catalog.Writes.delete;
import static io.tideline.codec.catalog.Writes.deleteDatabase;
import static io.tideline.codec.catalog.Writes.job;
import static io.tideline.codec.catalog.Writes.keyed;
import static io.tideline.codec.catalog.Writes.partitioned;
import static io.tideline.codec.catalog.Writes.put;
import static io.tideline.codec.catalog.Writes.putDatabase;
import static io.tideline.codec.catalog.Writes.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tideline.codec.CodecException;
import io.tideline.codec.catalog.Catalog.Write;
import io.tideline.codec.filter.TableFilter;
import io.tideline.codec.filter.TableSelection;
import io.tideline.codec.key.MetaKeys;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CatalogTest {
  private static final String EXCHANGE = "alter table shop.whole exchange partition p with table ";

  private Catalog catalog = load(false);

  /** `Shop` is captured and `other` is not. */
  private static Catalog load(boolean force, Write... more) {
    Catalog catalog =
        new Catalog(new TableSelection(TableFilter.parse(List.of("shop.*"), false), force));
    List.of(more).forEach(write -> catalog.load(write.key(), write.value()));
    List.of(
            put(OTHER, keyed(200, "o")),
            put(SHOP, keyed(100, "T")),
            putDatabase(OTHER, "other"),
            putDatabase(SHOP, "Shop"))
        .forEach(write -> catalog.load(write.key(), write.value()));
    return catalog;
  }

  @Test
  void readsTidbsKeys() {
    String hash = "6d 44423a3200000000fb 0000000000000068";
    assertThat(MetaKeys.parse(hex(hash + "5461626c653a3130ff3400000000000000f8")))
        .isEqualTo(new MetaKeys.TableKey(2, 104));
    assertThat(MetaKeys.parse(hex("6d 4442730000000000fa 0000000000000068 44423a3200000000fb")))
        .isEqualTo(new MetaKeys.DatabaseKey(2));
    assertThat(MetaKeys.catalogStart()).isEqualTo(hex("6d4442"));
    assertThat(MetaKeys.catalogEnd()).isEqualTo(hex("6d4443"));
    assertThat(DdlJob.TABLE_ID).isEqualTo(281474976710654L);
  }

  @Test
  void capturesRealTablesWithAUsableKey() {
    ObjectNode view = table(105, "view", column(1, 0, 0));
    view.putObject("view");
    ObjectNode sequence = table(106, "sequence");
    sequence.putObject("sequence");
    Write[] tables = {
      put(SHOP, partitioned(keyed(101, "P`q"), 11, 12)),
      put(SHOP, unique(102, "unique", NOT_NULL, 5)),
      put(SHOP, unique(103, "nullable", 0, 5)),
      put(SHOP, unique(104, "building", NOT_NULL, 3)),
      put(SHOP, view),
      put(SHOP, sequence),
      put(SHOP, keyed(107, "temporary").put("temp_table_type", 1)),
      new Write(Writes.metaKey("DB:2", "TID:100"), hex("3130"))
    };
    catalog = load(false, tables);
    assertThat(catalog.tables()).containsOnlyKeys("`shop`.`t`", "`shop`.`p``q`", "`shop`.`unique`");
    assertThat(catalog.tables().get("`shop`.`p``q`").physicalIds()).containsExactly(11L, 12L);
    assertThat(catalog.tables().get("`shop`.`t`"))
        .usingRecursiveComparison()
        .isEqualTo(new TableDefinition("Shop", json(keyed(100, "T")), List.of(100L)));
    assertThat(catalog.skippedTables()).containsExactly("`shop`.`building`", "`shop`.`nullable`");
    assertThat(load(true, tables).tables()).hasSize(5);
    assertThat(load(true, tables).skippedTables()).isEmpty();
  }

  @Test
  void givesEachTableOfAMergedCreateItsOwnStatement() throws Exception {
    String first = "create table b (x int comment 'a;'';b') /* ; */";
    String second = "CREATE TABLE `a;` (x int) -- ;\n comment 'it\"s'";
    ObjectNode job = job(60, 0, DONE).put("query", first + "; " + second + ";");
    job.withObject("binlog").putArray("MultipleTableInfos").add(keyed(8, "b")).add(keyed(7, "a;"));
    assertThat(apply(row(job), put(SHOP, keyed(7, "a;")), put(SHOP, keyed(8, "b"))))
        .extracting(SchemaChange::ddl)
        .usingRecursiveFieldByFieldElementComparatorIgnoringFields("subjects")
        .containsExactly(new Ddl(3, "Shop", "a;", second), new Ddl(3, "Shop", "b", first));
  }

  @Test
  void describesMergedTablesWhoseTextsMayBeOfOtherModes() throws Exception {
    for (String text : List.of("a '\\'; b;", "a -- x; b;", "a \"x\"; b;", "a (x REAL); b;")) {
      catalog = load(false);
      ObjectNode job = job(60, 0, DONE).put("query", text);
      job.withObject("binlog").putArray("MultipleTableInfos").add(keyed(7, "a")).add(keyed(8, "b"));

      assertThat(describe(row(job), put(SHOP, keyed(7, "a")), put(SHOP, keyed(8, "b"))))
          .containsExactly(
              "`shop`.`a` [7]: CREATE TABLE `Shop`.`a` (",
              "`shop`.`b` [8]: CREATE TABLE `Shop`.`b` (");
    }
  }

  @Test
  void dropsOneTableOfSeveral() throws Exception {
    Write job = row(job(4, 100, DONE).put("query", "drop table t, other.o"));
    assertThat(apply(job, delete(SHOP, 100)))
        .usingRecursiveFieldByFieldElementComparatorIgnoringFields("ddl.subjects")
        .containsExactly(
            new SchemaChange(
                "`shop`.`t`", 9, null, new Ddl(4, "Shop", "T", "DROP TABLE `Shop`.`T`")));
  }

  @Test
  void announcesNothingForAChangeWithoutAJobOrAJobWithoutAChange() throws Exception {
    assertThat(apply(put(SHOP, keyed(100, "T").put("comment", "x"))))
        .singleElement()
        .matches(change -> change.ddl() == null && change.definition() != null);
    assertThat(apply(row(14, 100, QUEUED), row(job(7, 100, 5).put("id", 1)))).isEmpty();
    assertThat(apply(new Write(row(7, 100, DONE).key(), null))).isEmpty();
  }

  @Test
  void announcesViewsUnderTheirOwnNames() throws Exception {
    ObjectNode view = table(105, "V");
    view.putObject("view");

    assertThat(describe(row(21, 105, DONE), put(SHOP, view)))
        .containsExactly("`shop`.`v` none: sql 21");
    assertThat(describe(row(24, 105, DONE), delete(SHOP, 105)))
        .containsExactly("`shop`.`v` none: DROP VIEW `Shop`.`V`");
    assertThat(describe(row(21, 105, DONE), put(OTHER, view))).isEmpty();
  }

  @Test
  void aDatabaseGoesAfterItsTablesAndComesBackBeforeThem() throws Exception {
    assertThat(describe(row(job(1, 0, DONE).put("schema_id", 3)), putDatabase(3, "unmatched")))
        .isEmpty();
    assertThat(describe(row(26, 0, DONE), putDatabase(SHOP, "Shop")))
        .containsExactly("`shop` none: sql 26");
    assertThat(describe(row(2, 0, DONE), deleteDatabase(SHOP), delete(SHOP, 100)))
        .containsExactly("`shop`.`t` none", "`shop` none: sql 2");
    assertThat(describe(row(63, 0, DONE), putDatabase(SHOP, "Shop"), put(SHOP, keyed(100, "T"))))
        .containsExactly(
            "`shop` none: CREATE DATABASE `Shop`",
            "`shop`.`t` [100] with rows: CREATE TABLE `Shop`.`T` (");
  }

  @Test
  void followsRenamesWithinIntoAndOutOfTheFilter() throws Exception {
    Write job = row(14, 100, RUNNING);

    assertThat(describe(job, put(SHOP, keyed(100, "u"))))
        .containsExactly(
            "`shop`.`t` none joint: RENAME TABLE `Shop`.`T` TO `Shop`.`u`",
            "`shop`.`u` [100] joint");
    assertThat(describe(job, put(SHOP, keyed(100, "U"))))
        .containsExactly("`shop`.`u` [100] joint: RENAME TABLE `Shop`.`u` TO `Shop`.`U`");
    assertThat(describe(job, delete(SHOP, 100), put(OTHER, keyed(100, "U"))))
        .containsExactly(
            "`shop`.`u` none joint: CREATE DATABASE IF NOT EXISTS `other`; DROP TABLE IF EXISTS `other`.`U`;"
                + " RENAME TABLE `Shop`.`U` TO `other`.`U`");
    assertThat(describe(job, delete(OTHER, 200), put(SHOP, keyed(200, "o"))))
        .containsExactly("`shop`.`o` [200] joint with rows: CREATE TABLE `Shop`.`o` (");
    assertThat(describe(row(14, 200, DONE))).isEmpty();
  }

  @Test
  void announcesASwapOnceAndRespellsItIfItMeantAnotherDatabase() throws Exception {
    Write[] swapped = {null, put(SHOP, keyed(100, "u")), put(SHOP, keyed(101, "T"))};
    String text = "rename table t to x, u to shop.t, x to u";
    catalog = load(false, put(SHOP, keyed(101, "u")));
    swapped[0] = row(job(47, 100, RUNNING).put("query", text));
    assertThat(describe(swapped))
        .containsExactly("`shop`.`t` [101] joint: " + text, "`shop`.`u` [100] joint");

    catalog = load(false, put(OTHER, keyed(101, "u")));
    assertThat(
            describe(
                row(
                    job(47, 100, RUNNING)
                        .put("query", "rename table shop.t to x, u to shop.t, x to shop.u")),
                delete(OTHER, 101),
                swapped[1],
                swapped[2]))
        .containsExactly(
            "`shop`.`t` [101] joint with rows: RENAME TABLE `Shop`.`T` TO `Shop`.`u`; CREATE TABLE `Shop`.`T` (",
            "`shop`.`u` [100] joint");

    catalog = load(false, put(SHOP, keyed(101, "u")));
    swapped[0] = row(job(47, 100, RUNNING).put("query", "rename table other.y to other.z"));
    assertThat(describe(swapped).get(0))
        .endsWith(
            "RENAME TABLE `Shop`.`u` TO `Shop`.`_tideline_swap_101`, `Shop`.`T` TO `Shop`.`u`,"
                + " `Shop`.`_tideline_swap_101` TO `Shop`.`T`");
  }

  @Test
  void followsAnExchangeBetweenCapturedTables() throws Exception {
    catalog = load(false, put(SHOP, partitioned(keyed(101, "whole"), 11, 12)));

    assertThat(
            describe(
                row(job(42, 100, DONE).put("query", EXCHANGE + "other.t")),
                delete(SHOP, 100),
                put(SHOP, keyed(11, "T")),
                put(SHOP, partitioned(keyed(101, "whole"), 100, 12))))
        .containsExactly(
            "`shop`.`t` [11] joint", "`shop`.`whole` [100, 12] joint: " + EXCHANGE + "`Shop`.`T`");
  }

  @Test
  void aChangeThatTheDestinationCannotApplyBringsRows() throws Exception {
    catalog = load(false, put(SHOP, partitioned(keyed(101, "whole"), 11, 12)));
    List<String> asked = new ArrayList<>();
    catalog.reloadBy(
        (type, before, after) ->
            asked.add(type + " " + before.physicalIds() + after.physicalIds()));

    assertThat(describe(put(SHOP, keyed(100, "T").put("comment", "x"))))
        .containsExactly("`shop`.`t` [100] with rows");
    assertThat(describe(row(11, 100, DONE), delete(SHOP, 100), put(SHOP, keyed(102, "T"))))
        .singleElement()
        .asString()
        .startsWith("`shop`.`t` [102] with rows: ");
    assertThat(
            apply(
                row(job(42, 102, DONE).put("query", EXCHANGE + "t")),
                delete(SHOP, 102),
                put(SHOP, keyed(11, "T")),
                put(SHOP, partitioned(keyed(101, "whole"), 102, 12))))
        .hasSize(2)
        .allMatch(SchemaChange::bringsRows);
    assertThat(describe(row(14, 11, RUNNING), put(SHOP, keyed(11, "u"))))
        .contains("`shop`.`u` [11] joint with rows");

    assertThat(asked)
        .containsExactly(
            "UNKNOWN [100][100]",
            "TRUNCATE_TABLE [100][102]",
            "EXCHANGE_PARTITION [102][11]",
            "EXCHANGE_PARTITION [11, 12][102, 12]",
            "RENAME_TABLE [11][11]");
  }

  @Test
  void aRecoveredTableBringsItsRows() throws Exception {
    assertThat(describe(row(25, 7, DONE), put(SHOP, keyed(7, "back"))))
        .containsExactly("`shop`.`back` [7] with rows: CREATE TABLE `Shop`.`back` (");
  }

  @Test
  void followsAChildWhoseUncapturedParentIsRenamed() throws Exception {
    ObjectNode child = keyed(100, "T");
    child.putArray("fk_info").addObject().put("ref_table", "p");
    assertThat(apply(row(14, 200, RUNNING), put(OTHER, keyed(200, "p")), put(SHOP, child)))
        .singleElement()
        .matches(change -> change.name().equals("`shop`.`t`") && change.ddl() == null);
  }

  @Test
  void anExchangeWithAnUncapturedTableBringsRowsWhenItSwapsIds() throws Exception {
    ObjectNode parent = keyed(200, "o");
    assertThat(apply(put(OTHER, partitioned(parent, 11)))).isEmpty();
    assertThat(apply(row(42, 100, RUNNING), put(SHOP, keyed(100, "T").put("revision", 1))))
        .hasSize(1);
    assertThat(
            describe(
                row(42, 100, DONE),
                delete(SHOP, 100),
                put(SHOP, keyed(11, "T")),
                put(OTHER, partitioned(parent, 100))))
        .containsExactly("`shop`.`t` [11] with rows: TRUNCATE TABLE `Shop`.`T`");
  }

  @ParameterizedTest
  @ValueSource(ints = {99, 5})
  void describesATableThatIsNotCreated(int type) throws Exception {
    assertThat(describe(row(type, 7, DONE), put(SHOP, keyed(7, "back"))))
        .containsExactly("`shop`.`back` [7] with rows: CREATE TABLE `Shop`.`back` (");
    assertThat(apply(row(type, 8, DONE), put(OTHER, keyed(8, "back")))).isEmpty();
  }

  @Test
  void judgesWhatNoKnownJobExplainsByTheCatalog() throws Exception {
    String anew = " with rows: DROP TABLE IF EXISTS `Shop`.`T`; CREATE TABLE `Shop`.`T` (";
    assertThat(describe(row(99, 100, DONE))).containsExactly("`shop`.`t` [100]: sql 99");
    assertThat(describe(row(78, 100, DONE))).containsExactly("`shop`.`t` [100]: sql 78");
    assertThat(describe(row(76, 100, DONE))).containsExactly("`shop`.`t` [100]" + anew);
    assertThat(describe(put(SHOP, keyed(100, "T", column(2, 3, 0)))))
        .containsExactly("`shop`.`t` [100]" + anew);
    assertThat(describe(row(99, 100, DONE), delete(SHOP, 100), put(SHOP, keyed(7, "T"))))
        .containsExactly("`shop`.`t` [7]" + anew);
    assertThat(describe(delete(SHOP, 7))).containsExactly("`shop`.`t` none: DROP TABLE `Shop`.`T`");
  }

  @Test
  void aTableThatLeavesImportModeOrIsRestoredBringsItsRows() throws Exception {
    assertThat(describe(row(75, 100, DONE), put(SHOP, keyed(100, "T").put("mode", 1))))
        .containsExactly("`shop`.`t` [100]");
    assertThat(describe(row(75, 100, DONE), put(SHOP, keyed(100, "T"))))
        .containsExactly("`shop`.`t` [100] with rows: TRUNCATE TABLE `Shop`.`T`");
    String restored = "/*from(br)*/CREATE TABLE `r` (id INT)";
    assertThat(describe(row(job(3, 7, DONE).put("query", restored)), put(SHOP, keyed(7, "r"))))
        .containsExactly("`shop`.`r` [7] with rows: " + restored);
  }

  @ParameterizedTest
  @ValueSource(strings = {"condition_expr_string", "partial_condition_expr_string"})
  void aPartialIndexIsNoKey(String field) {
    ObjectNode table = table(7, "some", column(1, 3, NOT_NULL));
    addIndex(table, false, 0).put(field, "`c1` > 0");

    assertThat(load(false, put(SHOP, table)).skippedTables()).containsExactly("`shop`.`some`");
  }

  @Test
  void refusesAClusterFlashbackBeforeItRewritesRows() throws Exception {
    assertThat(apply(row(job(62, 0, RUNNING).put("schema_state", 1)))).isEmpty();
    refused("FLASHBACK CLUSTER", "every table", row(job(62, 0, RUNNING).put("schema_state", 2)));
  }

  @Test
  void aGainedKeyBringsRowsAndALostOneKeepsTheTable() throws Exception {
    Write with = put(SHOP, unique(7, "k", NOT_NULL, 5));
    Write without = put(SHOP, unique(7, "k", NOT_NULL, 2));
    catalog = load(false, with);
    assertThat(describe(row(8, 7, DONE), without)).containsExactly("`shop`.`k` [7]: sql 8");
    assertThat(describe(row(11, 7, DONE), delete(SHOP, 7), put(SHOP, unique(8, "k", 0, 2))))
        .containsExactly("`shop`.`k` [8]: sql 11");
    apply(row(14, 8, RUNNING), put(SHOP, unique(8, "m", 0, 2)));
    assertThat(catalog.tables().get("`shop`.`m`").lostKey()).isTrue();

    catalog = load(false, without);
    catalog.keepWithoutKey(Set.of("`shop`.`k`"));
    assertThat(describe(row(7, 7, DONE), with)).containsExactly("`shop`.`k` [7]: sql 7");
    assertThat(catalog.tables().get("`shop`.`k`").lostKey()).isFalse();

    catalog = load(false, without);
    assertThat(describe(row(7, 7, DONE), with))
        .containsExactly(
            "`shop`.`k` [7] with rows: DROP TABLE IF EXISTS `Shop`.`k`; CREATE TABLE `Shop`.`k` (");
    catalog = load(true, without);
    assertThat(describe(row(7, 7, DONE), with)).containsExactly("`shop`.`k` [7]: sql 7");
  }

  @Test
  void keepsUpWithUncapturedTables() throws Exception {
    assertThat(apply(row(3, 7, DONE), put(SHOP, unique(7, "k", 0, 5)))).isEmpty();
    assertThat(apply(row(14, 7, RUNNING), put(SHOP, unique(7, "renamed", 0, 5)))).isEmpty();
    assertThat(catalog.skippedTables()).containsExactly("`shop`.`renamed`");
    assertThat(catalog.takeNewlySkipped()).containsExactly("`shop`.`k`", "`shop`.`renamed`");
    assertThat(
            apply(
                row(job(2, 0, DONE).put("schema_id", OTHER)),
                deleteDatabase(OTHER),
                delete(OTHER, 200)))
        .isEmpty();
    assertThat(catalog.tables()).containsOnlyKeys("`shop`.`t`");
  }

  @Test
  void reportsACorruptCatalog() {
    assertThatThrownBy(() -> apply(new Write(delete(SHOP, 100).key(), hex("7b736563726574"))))
        .isInstanceOf(CodecException.class)
        .hasMessage("a table definition is not valid JSON")
        .hasNoCause();
    assertThatThrownBy(() -> apply(put(77, keyed(7, "n"))))
        .isInstanceOf(CodecException.class)
        .hasMessageContaining("database 77");
  }

  private List<SchemaChange> apply(Write... writes) throws UnfollowableDdlException {
    return catalog.apply(9, List.of(writes));
  }

  private List<String> describe(Write... writes) throws UnfollowableDdlException {
    return apply(writes).stream()
        .map(
            c ->
                c.name()
                    + " "
                    + (c.definition() == null ? "none" : c.definition().physicalIds())
                    + (c.joint() ? " joint" : "")
                    + (c.bringsRows() ? " with rows" : "")
                    + (c.ddl() == null ? "" : ": " + firstLines(c.ddl())))
        .toList();
  }

  private static String firstLines(Ddl ddl) {
    return ddl.statements(ZoneOffset.UTC).stream()
        .map(statement -> statement.sql().lines().findFirst().orElseThrow())
        .collect(Collectors.joining("; "));
  }

  private void refused(String kind, String table, Write... writes) {
    Set<String> before = catalog.tables().keySet();
    assertThatThrownBy(() -> apply(writes))
        .isInstanceOf(UnfollowableDdlException.class)
        .hasMessageContainingAll(kind, table)
        .hasMessageNotContaining("sql");
    assertThat(catalog.tables().keySet()).isEqualTo(before);
  }

  private static ObjectNode unique(long id, String name, int flags, int indexState) {
    ObjectNode table = table(id, name, column(1, 3, flags));
    addIndex(table, false, 0).put("state", indexState);
    return table;
  }
}
