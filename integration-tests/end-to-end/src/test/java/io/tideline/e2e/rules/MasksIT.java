package io.tideline.e2e.rules;

import static io.tideline.simulator.types.Columns.bigint;
import static io.tideline.simulator.types.Columns.date;
import static io.tideline.simulator.types.Columns.integer;
import static io.tideline.simulator.types.Columns.varchar;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.harness.validate.Message;
import io.tideline.simulator.tidb.Alteration;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.TableSpec;
import io.tideline.simulator.tidb.Transaction;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Column masks, in every destination. Each value that must stay hidden has "private" in it. */
class MasksIT extends RuledFeedTest {
  private static final String KEY = "the key";

  private Table people;
  private String config;

  @BeforeEach
  void createPeople() throws IOException {
    people =
        cluster.createTable(
            TableSpec.table(
                    "shop",
                    "people",
                    bigint("id").primaryKey(),
                    varchar("mail", 40).notNull(),
                    varchar("phone", 20),
                    varchar("name", 20).notNull(),
                    date("born"),
                    integer("visits"))
                .uniqueIndex("by_mail", "mail"));
    Transaction rows = cluster.begin();
    for (int id = 0; id < 4; id++) {
      rows.insert(
          people,
          id,
          "private" + id + "@example.com",
          "private " + id,
          "private name",
          "1984-05-06",
          0);
    }
    rows.commit();
    config =
        """
        sink.column-masks = [
          {matcher = ['shop.people'], columns = ['mail', 'alias'], mask = 'hash', secret = '${file:%s}'},
          {matcher = ['shop.people'], columns = ['phone'], mask = 'null'},
          {matcher = ['shop.people'], columns = ['born'], mask = 'constant', value = '1900-01-01'},
          {matcher = ['shop.people'], columns = ['name', 'city'], mask = 'constant', value = "n'a"}]
        """
            .formatted(Files.writeString(dir.resolve("key"), KEY + "\n"));
  }

  @Test
  void kafkaGetsTheMasksAndARenameCannotLiftOne() throws Exception {
    feed.uriParameters("enable-tidb-extension=true&partition-num=1").config(config);
    feed.from(cluster.now()).flags("--startup=initial").start(2);
    change();
    feed.awaitWatermark(cluster.now());
    Map<String, Map<String, String>> rebuilt = new HashMap<>();
    for (Message message : feed.rows()) {
      if (message.before() != null) {
        assertThat(rebuilt.remove(message.before().get("id"))).isEqualTo(message.before());
      }
      if (message.after() != null) {
        rebuilt.put(message.after().get("id"), message.after());
      }
    }
    assertThat(rebuilt.values()).containsExactlyInAnyOrderElementsOf(masked());

    String paused = feed.stopWithSavepoint();
    people.ddl().alter(Alteration.modifyInPlace("phone", varchar("mobile", 20))).finish();
    cluster.begin().update(people, 0, "visits", 8).commit();
    feed.restore(paused, 1);
    assertThat(feed.awaitFailure())
        .contains(
            "`shop`.`people`.`phone` has become `shop`.`people`.`mobile`, which no mask matches");

    people.rename("shop", "persons");
    cluster.begin().update(people, 0, "visits", 9).commit();
    feed.config(config.replace("'phone'", "'phone', 'mobile'")).restore(paused, 2);
    assertThat(feed.awaitFailure())
        .contains("has become `shop`.`persons`.`mail`")
        .doesNotContain("private");
    assertThat(feed.messages())
        .noneMatch(message -> message.raw().matches("(?s).*(private|1984-05).*"));
  }

  @Test
  void aMissingSecretRefusesTheFeed() throws IOException {
    Files.delete(dir.resolve("key"));

    assertThatThrownBy(() -> feed.config(config).from(cluster.now()).start(1))
        .hasMessageContaining("is missing, unreadable or empty");
  }

  @Test
  void filesGetTheMasks() throws Exception {
    Path prefix = dir.resolve("files");
    startLoading("file://" + prefix + "?protocol=csv", config);
    change();
    awaitConfirmed();

    assertThat(linesUnder(prefix))
        .contains(
            "\"U\",\"people\",\"shop\",0,\""
                + hash("private0@example.com")
                + "\",\\N,\"n'a\",\"1900-01-01\",1\r\n")
        .doesNotContain("private", "1984-05");
  }

  @Tag("mysql")
  @Test
  void aDatabaseGetsTheMasks() throws Exception {
    try (Copies copies = Copies.inMysql()) {
      getsTheMasks(copies);
    }
  }

  @Test
  void icebergGetsTheMasks() throws Exception {
    try (Copies copies = Copies.inIceberg(dir, cluster)) {
      getsTheMasks(copies);
    }
  }

  private void getsTheMasks(Copies copies) throws Exception {
    startLoading(copies.sinkUri(), config);
    change();
    people.addColumn(varchar("alias", 32).defaultValue("none"));
    people.addColumn(varchar("city", 32));
    cluster
        .begin()
        .update(people, 0, Map.of("alias", "private alias", "city", "private city"))
        .commit();
    awaitConfirmed();

    assertThat(copies.differences("shop", "people", people, masked())).isEmpty();
    verify().exits(0);
    assertThat(feed.restarts()).isZero();
    feed.close();
  }

  private void change() {
    cluster
        .begin()
        .update(people, 0, "visits", 1)
        .update(people, 1, "phone", "private too")
        .commit();
    cluster.begin().update(people, 2, "mail", "private@example.org").delete(people, 3).commit();
  }

  private List<Map<String, String>> masked() {
    List<Map<String, String>> rows = new ArrayList<>();
    for (Map<String, String> committed : people.rows()) {
      Map<String, String> row = new LinkedHashMap<>(committed);
      row.replaceAll(
          (column, value) ->
              switch (column) {
                case "mail", "alias" -> hash(value);
                case "phone" -> null;
                case "born" -> "1900-01-01";
                case "name", "city" -> "n'a";
                default -> value;
              });
      rows.add(row);
    }
    return rows;
  }

  private static String hash(String value) {
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(KEY.getBytes(UTF_8), "HmacSHA256"));
      return HexFormat.of().formatHex(mac.doFinal(value.getBytes(UTF_8)), 0, 16);
    } catch (GeneralSecurityException e) {
      throw new AssertionError(e);
    }
  }
}
