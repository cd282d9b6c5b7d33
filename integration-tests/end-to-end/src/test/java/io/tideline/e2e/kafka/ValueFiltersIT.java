package io.tideline.e2e.kafka;

import static io.tideline.simulator.types.Columns.bigint;
import static io.tideline.simulator.types.Columns.integer;
import static io.tideline.simulator.types.Columns.varchar;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.core.settings.BadInputException;
import io.tideline.job.cli.Cli;
import io.tideline.job.cli.terminal.Exit;
import io.tideline.job.cli.terminal.Terminal;
import io.tideline.ledger.CommittedChange;
import io.tideline.simulator.tidb.Table;
import io.tideline.simulator.tidb.TableSpec;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Value expressions in event filters, from the simulator to a topic. */
class ValueFiltersIT extends SinkTest {
  private static final String CANAL =
      "protocol=canal-json&enable-tidb-extension=true&partition-num=1";
  private static final String FILTER = "[[filter.event-filters]]\nmatcher = ['shop.*']\n";

  @Test
  void dropWhatTheyHoldForAndJudgeAnUpdateWhole() throws Exception {
    Table orders =
        cluster.createTable(
            TableSpec.table(
                    "shop",
                    "orders",
                    bigint("id").primaryKey(),
                    integer("code").notNull(),
                    integer("n"),
                    varchar("city", 20).collate("utf8mb4_general_ci"),
                    varchar("padding", 16000),
                    integer("bulk").virtual("`n` > 7"))
                .uniqueIndex("code", "code"));
    Random random = new Random(3);
    List<String> cities = Arrays.asList("Tōkyō ", "Oslo", "Lima", null);
    Supplier<Integer> number = () -> random.nextInt(8) == 0 ? null : random.nextInt(10);
    for (int key = 0; key < 120; key++) {
      if (key == 40) {
        startTs = cluster.now();
      }
      cluster
          .begin()
          .insert(orders, key, key, number.get(), cities.get(random.nextInt(4)), "x".repeat(15000))
          .commit();
    }
    // This transaction takes several batches, so the halves of its updates lie in different ones.
    var recode = cluster.begin();
    for (int key = 0; key < 120; key++) {
      Map<String, Object> changed =
          new HashMap<>(Map.of("code", key % 3 == 0 ? key : key + 1000, "padding", "y"));
      changed.put("n", number.get());
      recode.update(orders, key, changed);
    }
    recode.commit();
    for (int key = 0; key < 120; key += 2) {
      cluster.begin().delete(orders, key).commit();
    }

    submit(
        uri(CANAL),
        FILTER
            + """
            ignore-insert-value-expr = "city = 'tokyo' or bulk = true"
            ignore-update-old-value-expr = "n < 2"
            ignore-update-new-value-expr = "n between 4 and 5"
            """
            + FILTER
            + "ignore-delete-value-expr = 'not n % 2 = 0'",
        "--startup=initial",
        "--target-ts=" + cluster.now());
    stack.rest.awaitState(job, "FINISHED");

    List<CommittedChange> committed =
        cluster.ledger().changes().stream()
            .filter(change -> change.table().equals("orders"))
            .toList();
    List<CommittedChange> kept =
        committed.stream().filter(change -> !isDropped(whole(change, committed))).toList();
    assertThat(kept.size()).isBetween(committed.size() / 3, committed.size() * 2 / 3);
    assertThat(sent())
        .containsExactlyInAnyOrderElementsOf(
            kept.stream()
                .map(
                    change ->
                        change.after() == null
                            ? "DELETE " + change.before().get("code")
                            : (change.before() == null ? "INSERT " : "UPDATE ")
                                + change.after().get("code"))
                .toList());
  }

  @Test
  void oneThatDoesNotFitIsRefusedAndADdlThatBreaksOneEndsTheFeedWithAWayOn() throws Exception {
    Table orders =
        cluster.createTable("shop", "orders", bigint("code").primaryKey(), varchar("city", 20));
    startTs = cluster.now();
    String mistyped = FILTER + "ignore-insert-value-expr = \"citty = 'Oslo'\"";
    String cause =
        "does not fit table `shop`.`orders`: it has no column `citty`. The nearest is `city`";
    assertThatThrownBy(() -> submit(uri(CANAL), mistyped))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(cause);
    assertThat(cluster.gc().servicePoints().keySet()).noneMatch(name -> name.contains(id));
    assertThat(failedCheck(mistyped)).containsPattern("error .*" + cause);

    String before = FILTER + "ignore-insert-value-expr = \"city = 'Oslo'\"";
    submit(uri(CANAL), before);
    awaitConfirmed();
    restoreFrom(stack.rest.stopWithSavepoint(job, dir));
    cluster.begin().insert(orders, 1, "Oslo").insert(orders, 2, "Lima").commit();
    orders.dropColumn("city");
    orders.addColumn(varchar("town", 20));
    cluster.begin().insert(orders, 3, "Oslo").insert(orders, 4, "Lima").commit();

    submit(uri(CANAL), before);
    assertThat(awaitFailureAtOnce())
        .contains("line 4", "no column `city`", "make the setting a list")
        .doesNotContain("Lima");

    submit(
        uri(CANAL),
        FILTER + "ignore-insert-value-expr = [\"city = 'Oslo'\", \"town = 'Oslo'\"]",
        "--target-ts=" + cluster.now());
    stack.rest.awaitState(job, "FINISHED");
    // The job that failed may have sent the first row too.
    assertThat(sent()).containsOnly("INSERT 2", "INSERT 4");
  }

  @Test
  void aRowThatCannotBeJudgedEndsTheFeedWithoutShowingIt() throws Exception {
    Table orders = cluster.createTable("shop", "orders", bigint("code").primaryKey(), bigint("n"));
    startTs = cluster.now();
    cluster.begin().insert(orders, 1, 7777777777777L).commit();

    submit(uri(CANAL), FILTER + "ignore-insert-value-expr = 'n * n > 5'");

    assertThat(awaitFailureAtOnce())
        .contains(
            "`shop`.`orders`",
            "cannot be judged",
            "the result of * is out of the range",
            "--skip-txn")
        .doesNotContain("7777777777777");
  }

  /** The ledger holds an update of a unique key as its two halves. This joins them again. */
  private static CommittedChange whole(CommittedChange change, List<CommittedChange> all) {
    Map<String, String> before = null;
    Map<String, String> after = null;
    for (CommittedChange part : all) {
      if (part.commitTs() == change.commitTs() && keyOf(part).equals(keyOf(change))) {
        before = part.before() == null ? before : part.before();
        after = part.after() == null ? after : part.after();
      }
    }
    return new CommittedChange(
        change.database(), change.table(), change.startTs(), change.commitTs(), before, after);
  }

  private static String keyOf(CommittedChange change) {
    return (change.after() == null ? change.before() : change.after()).get("id");
  }

  /** The first test's expressions, in Java. */
  private static boolean isDropped(CommittedChange change) {
    if (change.before() == null) {
      return "Tōkyō ".equals(change.after().get("city")) || has(change.after(), n -> n > 7);
    }
    return change.after() == null
        ? has(change.before(), n -> n % 2 == 1)
        : has(change.before(), n -> n < 2) || has(change.after(), n -> n == 4 || n == 5);
  }

  private static boolean has(Map<String, String> row, IntPredicate number) {
    return row.get("n") != null && number.test(Integer.parseInt(row.get("n")));
  }

  private List<String> sent() {
    return read(id).stream()
        .map(record -> json(record.value()))
        .filter(message -> message.get("data").isArray())
        .map(message -> message.get("type").asText() + " " + message.at("/data/0/code").asText())
        .toList();
  }

  private String failedCheck(String config) throws Exception {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    PrintStream out = new PrintStream(bytes, true, UTF_8);
    Path file = Files.writeString(dir.resolve("checked.toml"), config);
    assertThat(
            Cli.run(
                List.of(
                    "check",
                    "--pd=" + cluster.pdAddresses(),
                    "--sink-uri=blackhole://",
                    "--config=" + file),
                Map.of(),
                new Terminal(InputStream.nullInputStream(), out, out)))
        .isEqualTo(Exit.FAILED);
    return bytes.toString(UTF_8);
  }
}
