package io.tideline.harness.validate;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.validate.Message.Kind;
import io.tideline.ledger.CommittedChange;
import io.tideline.ledger.CommittedDdl;
import io.tideline.ledger.Ledger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Each test spoils a faultless topic in one way, or varies it in a way that is allowed. */
class ValidatorsTest {
  private static final Scope SCOPE = new Scope(10, 100, (db, table) -> table.matches("[a-c]?"));

  private final Ledger ledger = new Ledger();
  private final List<Message> topic = new ArrayList<>();

  private final Message create = commitDdl("a", 20, "CREATE TABLE a");
  private final Message first = commit("a", 29, 30, null, image("1", "x"));
  private final Message second = commit("a", 34, 35, null, image("2", null));
  private final Message mark = send(watermark(0, 35));
  private final Message delete = commit("a", 39, 40, image("1", "x"), null);
  private final Message update = commit("a", 39, 40, image("2", null), image("2", "y"));
  private final Message insert = commit("a", 39, 40, null, image("3", "z"));
  private final Message alter = commitDdl("a", 40, "ALTER TABLE a");
  private final Message last = commit("a", 49, 50, null, image("4", "w"));

  @Test
  void faultlessTopic() {
    assertFaults(6, 6, 0, 0, 0);
  }

  @Test
  void droppedRow() {
    topic.remove(update);
    assertFaults(6, 5, 1, 0, 0, "missing: UPDATE of shop.a at ts 40 [[id='2', v=NULL], [id='2'");
  }

  @Test
  void repeatedRow() {
    topic.add(last);
    assertFaults(6, 7, 0, 1, 0, "duplicated: INSERT of shop.a at ts 50");
  }

  @Test
  void swappedRows() {
    swap(first, second);
    assertFaults(6, 6, 0, 0, 1, "out of order: INSERT of shop.a at ts 30");
  }

  @Test
  void inKeyRangesOtherKeysMayPassButNeitherTheSameKeyNorADdl() {
    Scope ranges = new Scope(SCOPE.startTs(), SCOPE.endTs(), SCOPE.tables(), Scope.Spread.RANGES);
    topic.remove(mark);
    swap(first, second);
    swap(delete, insert);
    assertThat(Validators.check(ledger, ranges, topic).problems()).isEmpty();

    for (List<Message> pair :
        List.of(List.of(second, update), List.of(delete, alter), List.of(alter, last))) {
      swap(pair.get(0), pair.get(1));
      assertThat(Validators.check(ledger, ranges, topic).outOfOrder()).isPositive();
      swap(pair.get(0), pair.get(1));
    }
    replace(update, row(1, "a", 40, update.before(), update.after()));
    assertThat(Validators.check(ledger, ranges, topic).problems())
        .singleElement()
        .asString()
        .contains("belongs in partition 0");
  }

  @Test
  void updateBeforeDelete() {
    swap(delete, update);
    assertFaults(6, 6, 0, 0, 1, "out of order: DELETE");
  }

  @Test
  void insertBeforeUpdate() {
    swap(update, insert);
    assertFaults(6, 6, 0, 0, 1, "out of order: UPDATE");
  }

  @Test
  void alteredAfterImage() {
    replace(update, row(0, "a", 40, update.before(), image("2", "Y")));
    assertFaults(6, 6, 1, 0, 0, "altered: UPDATE");
  }

  @Test
  void alteredBeforeImage() {
    replace(update, row(0, "a", 40, image("2", "null"), update.after()));
    assertFaults(6, 6, 1, 0, 0, "altered: UPDATE");
  }

  @Test
  void reorderedColumns() {
    Map<String, String> reordered = new LinkedHashMap<>(Map.of("v", "w"));
    reordered.put("id", "4");
    replace(last, row(0, "a", 50, null, reordered));
    assertFaults(6, 6, 1, 0, 0, "altered: INSERT");
  }

  @Test
  void inventedRow() {
    send(row(0, "a", 50, null, image("5", "w")));
    assertFaults(6, 7, 0, 0, 0, "invented: INSERT");
  }

  @Test
  void rowAtAWatermarkAlreadySeen() {
    swap(second, mark);
    assertFaults(6, 6, 0, 0, 1, "behind watermark: INSERT");
  }

  @Test
  void rowBelowAWatermarkBeyondTheEnd() {
    topic.add(topic.indexOf(last), watermark(0, 101));
    assertFaults(6, 6, 0, 0, 1, "behind watermark: INSERT");
  }

  @Test
  void watermarksRepeatButNeverGoBackInTheirPartition() {
    topic.addAll(0, List.of(watermark(0, 10), watermark(1, 90), watermark(1, 90)));
    assertFaults(6, 6, 0, 0, 0);
    send(watermark(1, 89));
    assertFaults(6, 6, 0, 0, 1, "behind watermark: watermark at ts 89");
  }

  @Test
  void tableInTwoPartitions() {
    replace(last, row(1, "a", 50, null, last.after()));
    assertFaults(6, 6, 0, 0, 1, "wrong partition: INSERT");
  }

  @Test
  void tablesAreNotOrderedAgainstEachOther() {
    commit("b", 36, 37, null, image("1", "x"));
    assertFaults(7, 7, 0, 0, 0);
  }

  @Test
  void droppedDdl() {
    topic.remove(alter);
    assertFaults(6, 6, 1, 0, 0, "missing: DDL of shop.a at ts 40 [ALTER TABLE a]");
  }

  @Test
  void repeatedDdl() {
    topic.add(0, create);
    assertFaults(6, 6, 0, 1, 0, "duplicated: QUERY");
  }

  @Test
  void alteredDdl() {
    replace(alter, ddl(0, "a", 40, "DROP TABLE a"));
    assertFaults(6, 6, 1, 0, 0, "altered: QUERY");
  }

  @Test
  void inventedDdl() {
    send(ddl(0, "a", 60, "DROP TABLE a"));
    assertFaults(6, 6, 0, 0, 0, "invented: QUERY");
  }

  @Test
  void ddlBeforeARowOfItsOwnTs() {
    swap(insert, alter);
    assertFaults(6, 6, 0, 0, 1, "out of order: INSERT");
  }

  @Test
  void ddlAfterALaterRowWhateverItsCase() {
    Message upperCase = ddl(0, "A", 40, alter.sql());
    replace(alter, upperCase);
    assertFaults(6, 6, 0, 0, 0);
    swap(upperCase, last);
    assertFaults(6, 6, 0, 0, 1, "out of order: QUERY");
  }

  @Test
  void ddlAtAWatermarkAlreadySeen() {
    topic.add(0, watermark(0, 20));
    assertFaults(6, 6, 0, 0, 1, "behind watermark: QUERY");
  }

  @Test
  void ddlOutsidePartitionZero() {
    replace(alter, ddl(1, "a", 40, alter.sql()));
    assertFaults(6, 6, 0, 0, 1, "wrong partition: QUERY");
  }

  @Test
  void ddlIsNotOrderedAgainstRowsInAnotherPartition() {
    ledger.add(new CommittedChange("shop", "b", 69, 70, null, image("1", "x")));
    send(row(1, "b", 70, null, image("1", "x")));
    commitDdl("b", 60, "CREATE TABLE b");
    assertFaults(7, 7, 0, 0, 0);
  }

  @Test
  void databaseDdlIsOwedToo() {
    Message statement = commitDdl("", 60, "CREATE DATABASE shop");
    assertFaults(6, 6, 0, 0, 0);
    topic.remove(statement);
    assertFaults(6, 6, 1, 0, 0, "missing");
  }

  @Test
  void aRenameIsOwedOnceUnderEitherName() {
    topic.remove(commitDdl("a", 60, "RENAME TABLE a TO b"));
    Message statement = commitDdl("b", 60, "RENAME TABLE a TO b");
    assertFaults(6, 6, 0, 0, 0);
    topic.remove(statement);
    assertFaults(6, 6, 1, 0, 0, "missing");
  }

  @Test
  void theEndIsInclusiveAndWhatFollowsIsIgnored() {
    commit("a", 99, 100, null, image("5", "x"));
    topic.remove(commit("a", 100, 101, null, image("6", "x")));
    send(row(0, "a", 102, null, image("7", "x")));
    assertFaults(7, 7, 0, 0, 0);
  }

  @Test
  void nothingMayArriveFromOutsideTheScope() {
    List<Message> strays =
        List.of(
            commit("b", 9, 10, null, image("1", "x")),
            commit("other", 59, 60, null, image("1", "x")),
            commitDdl("other", 70, "DROP TABLE other"));
    topic.removeAll(strays);
    assertFaults(6, 6, 0, 0, 0);
    topic.addAll(0, strays);
    assertFaults(6, 8, 0, 0, 0, "out of scope: INSERT", "out of scope: INSERT", "out of scope: Q");
  }

  @Test
  void identicalChangesAreCounted() {
    commit("b", 59, 60, null, image("1", "x"));
    Message twin = commit("b", 59, 60, null, image("1", "x"));
    assertFaults(8, 8, 0, 0, 0);
    send(twin);
    assertFaults(8, 9, 0, 1, 0, "duplicated");
    topic.subList(topic.size() - 2, topic.size()).clear();
    assertFaults(8, 7, 1, 0, 0, "missing");
  }

  @Test
  void transactionsThatShareACommitTsAreOrderedEachOnItsOwn() {
    commit("b", 58, 60, image("1", "x"), null);
    commit("b", 58, 60, null, image("2", "x"));
    Message otherDelete = commit("b", 59, 60, image("3", "x"), null);
    Message sameInsert = commit("b", 59, 60, null, image("2", "x"));
    assertFaults(10, 10, 0, 0, 0);
    Collections.swap(topic, topic.indexOf(otherDelete), topic.lastIndexOf(sameInsert));
    assertFaults(10, 10, 0, 0, 1, "out of order: DELETE");
  }

  @Test
  void countsAllFaultsOfAHugeTransactionAndDescribesAFew() {
    for (int i = 0; i < 100_000; i++) {
      commit("b", 59, 60, null, Map.of("id", Integer.toString(i % 2 == 0 ? i : -1)));
    }
    topic.subList(topic.size() - 1_000, topic.size()).clear();
    String[] described = Collections.nCopies(5, "missing").toArray(String[]::new);
    assertFaults(100_006, 99_006, 1_000, 0, 0, described);
  }

  private void assertFaults(
      int committed, int delivered, int missing, int twice, int outOfOrder, String... problems) {
    Verdict verdict = Validators.check(ledger, SCOPE, topic);
    assertThat(verdict.problems())
        .zipSatisfy(List.of(problems), (problem, start) -> assertThat(problem).startsWith(start));
    assertThat(verdict.ok()).isEqualTo(problems.length == 0);
    assertThat(verdict.summary())
        .isEqualTo(
            "committed=%d delivered=%d missing=%d duplicated=%d out-of-order=%d",
            committed, delivered, missing, twice, outOfOrder);
  }

  private Message commit(
      String table, long startTs, long ts, Map<String, String> before, Map<String, String> after) {
    ledger.add(new CommittedChange("shop", table, startTs, ts, before, after));
    return send(row(0, table, ts, before, after));
  }

  private Message commitDdl(String table, long ts, String sql) {
    ledger.add(new CommittedDdl("shop", table, ts, sql));
    return send(ddl(0, table, ts, sql));
  }

  private Message send(Message message) {
    topic.add(message);
    return message;
  }

  private void swap(Message a, Message b) {
    Collections.swap(topic, topic.indexOf(a), topic.indexOf(b));
  }

  private void replace(Message original, Message replacement) {
    topic.set(topic.indexOf(original), replacement);
  }

  private static Message row(
      int partition, String table, long ts, Map<String, String> before, Map<String, String> after) {
    String type = before == null ? "INSERT" : after == null ? "DELETE" : "UPDATE";
    return new Message(partition, 0, Kind.ROW, "shop", table, type, ts, before, after, "", "");
  }

  private static Message ddl(int partition, String table, long ts, String sql) {
    return new Message(partition, 0, Kind.DDL, "shop", table, "QUERY", ts, null, null, sql, "");
  }

  private static Message watermark(int partition, long ts) {
    return new Message(
        partition, 0, Kind.WATERMARK, "", "", "TIDB_WATERMARK", ts, null, null, "", "");
  }

  private static Map<String, String> image(String id, String value) {
    Map<String, String> image = new LinkedHashMap<>(Map.of("id", id));
    image.put("v", value);
    return image;
  }
}
